// PROPAGATOR: M^-1 times a source.
#include <fmt/format.h>
#include <latjit/measure/propagator.h>
#include <latjit/solver/solve.h>

#include <algorithm>

#include "common_groups.h"
#include "fermion_action.h"
#include "inverter.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

constexpr std::array kSpinTypes{"FULL", "UPPER", "LOWER"};  // as QuarkSpins

QuarkSpins readSpins(const XmlElement& param, int version) {
  if (version >= 9) {
    return static_cast<QuarkSpins>(
        param.child("quarkSpinType").choiceIndex({kSpinTypes.begin(), kSpinTypes.end()}));
  }
  return version >= 6 && param.get<bool>("nonRelProp") ? QuarkSpins::Upper : QuarkSpins::Full;
}

std::optional<XmlElement> readOuterBoundary(const XmlElement& param, int version) {
  if (version <= 6) return param.child("boundary");
  if (const auto misplaced = param.optionalChild("boundary")) {
    misplaced->fail("from version 7 on, this belongs inside <FermionAction>; move it there");
  }
  return {};
}

int totalIterations(const std::vector<ColumnSolve>& columns) {
  int total = 0;
  for (const ColumnSolve& column : columns) total += column.result.iterations;
  return total;
}

/// What to tell the user, if rounding kept any solve from its target.
std::optional<std::string> roundingFloorNote(const std::vector<ColumnSolve>& columns,
                                             double target) {
  int count = 0;
  double worst = 0;
  for (const ColumnSolve& column : columns) {
    if (!column.result.atRoundingFloor) continue;
    ++count;
    worst = std::max(worst, column.result.methodResidual);
  }
  if (count == 0) return {};
  return fmt::format(
      "the target {} is below the rounding floor: {} of {} solves were met at that floor, with "
      "residuals up to {:.1e}",
      target, count, columns.size(), worst);
}

void writeSolves(XmlWriter& xml, const std::vector<ColumnSolve>& columns) {
  xml.push("QuarkProp4");
  for (const ColumnSolve& column : columns) {
    xml.push("Qprop");
    xml.write("color_source", column.colour);
    xml.write("spin_source", column.spin);
    xml.write("n_count", column.result.iterations);
    xml.write("resid", column.result.residual);
    if (column.result.atRoundingFloor) xml.write("at_rounding_floor", true);
    xml.pop();
  }
  xml.pop();
  writeInGroup(xml, "Relaxation_Iterations", "ncg_had", totalIterations(columns));
}

}  // namespace

Action readPropagator(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  const int version = readVersion(param, 4, 10);
  const QuarkSpins spins = readSpins(param, version);
  const auto outerBoundary = readOuterBoundary(param, version);
  const FermionAction action =
      readFermionAction(param.child("FermionAction"), job.extents, outerBoundary);
  const SolverParams solver = readInvertParam(param.child("InvertParam"), action);
  const PropagatorHeader header{
      .action = param.child("FermionAction"),
      .outerBoundary = outerBoundary,
      .inverter = param.child("InvertParam"),
      .spinType = kSpinTypes[static_cast<int>(spins)],
      .obsvP = version >= 9 ? param.get<bool>("obsvP") : param.getOr("obsvP", false),
      .mass = action.params.mass,
      .boundary = action.statedBoundary};

  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto source =
      job.objects.quark(ids.child("source_id"), {ObjectKind::Source, ObjectKind::SequentialSource});
  const auto propagator = job.objects.declare(
      ids.child("prop_id"),
      {gauge->record, source->record.source, header, {}, source->record.sequential});
  job.objects.reserveWork(2 * kPropagatorBytes);

  return [=, &job](XmlWriter& xml) {
    const GaugeField links = stoutSmear(gauge->links, action.stout);
    const auto system = wilsonSystem(links, action.params, action.preconditioning);
    const QuarkPropagator solved =
        solvePropagator(makeSolver(system, solver), *source->field, spins);
    propagator->fill(solved.field);

    writeProgramInfo(xml);
    writeInput(xml, header, ids);
    writeConfigInfo(xml, gauge->record);
    writeOutputVersion(xml, 1);
    writeObservables(xml, gauge->observables);
    writeOrigin(xml, *source);
    writeInGroup(xml, "Source_correlator", "source_corr", source->correlator);
    writeSolves(xml, solved.columns);
    if (const auto note = roundingFloorNote(solved.columns, solver.tolerance)) {
      xml.write("rounding_floor", *note);
      job.warnings.add(header.inverter, *note);
    }
    writeInGroup(xml, "Prop_correlator", "prop_corr", propagator->correlator);
    return fmt::format("{}, {} solves, {} iterations", propagator->id, solved.columns.size(),
                       totalIterations(solved.columns));
  };
}

}  // namespace latjit::detail::chroma
