// PROPAGATOR, PROPAGATOR_STAG and PROPAGATOR_FERM: M^-1 times a source of 4 N columns, of N, or of
// one.
#include <fmt/format.h>
#include <latjit/measure/propagator.h>
#include <latjit/solver/solve.h>

#include <algorithm>

#include "boundary_input.h"
#include "common_groups.h"
#include "fermion_action.h"
#include "inverter.h"
#include "measurements.h"
#include "quark/wall_groups.h"
#include "subspaces.h"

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
      "the target {} is below the rounding floor: {} of {} solves met it with their recursive "
      "residuals, and have recomputed ones up to {:.1e}",
      target, count, columns.size(), worst);
}

void writeSolves(XmlWriter& xml, const std::vector<ColumnSolve>& columns,
                 const std::optional<WallCorrelators>& walls, const SourceHeader& source) {
  xml.push(walls ? "DWF_QuarkProp4" : "QuarkProp4");
  for (const ColumnSolve& column : columns) {
    xml.push("Qprop");
    xml.write("color_source", column.colour);
    xml.write("spin_source", column.spin);
    xml.write("n_count", column.result.iterations);
    xml.write("resid", column.result.residual);
    if (column.result.atRoundingFloor) xml.write("at_rounding_floor", true);
    xml.pop();
  }
  if (walls) writeWallCorrelators(xml, *walls, source);
  xml.pop();
  writeInGroup(xml, "Relaxation_Iterations", "ncg_had", totalIterations(columns));
}

/// The <Param> of both.
struct Inversion {
  AnySolver solverOn(const AnyGaugeField& u, const SolverParams& params) const {
    return solverOf(fermionSystem(action.state.smearing(u), action.fermions, action.preconditioning,
                                  u.group().fundamental(action.fermions.type)),
                    krylov(params));
  }
  /// Also gives the correlators of domain-wall quarks, if the input asks for them.
  SolvedPropagator<AnyField> solve(const AnyGaugeField& u, const SolverParams& params,
                                   const QuarkObject& source,
                                   std::optional<WallCorrelators>& walls) const {
    if (!action.walls || !header.obsvP || spins != QuarkSpins::Full)
      return solvePropagator(solverOn(u, params), *source.field, spins, action.fermions.layers);
    const WallPropagator solved =
        solveWallPropagator(action.state.smearing(u), *action.walls, action.preconditioning,
                            krylov(params), *source.field, params.sliceDirection.value_or(Nd - 1));
    walls = solved.correlators;
    return {solved.field, solved.columns};
  }
  std::int64_t bytesOnLayers() const { return action.fermions.layers * kWallSolveBytes; }
  void reserveColumns(NamedObjects& objects) const {
    const int layers = action.fermions.layers;
    const int parities = action.preconditioning == Preconditioning::None ? 2 : 1;
    objects.reserveColumns((spins == QuarkSpins::Full ? Ns : Ns / 2) * Nc, layers == 0 ? 11 : 13,
                           std::int64_t{sizeof(Fermion)} / 2 * parities * std::max(layers, 1));
  }
  SolverParams paramsAlong(int decayDirection) const {
    return withSetup(withSlicesAlong(decayDirection, solver));
  }

  void writeStart(XmlWriter& xml, const XmlElement& ids, const GaugeObject& gauge) const {
    writeProgramInfo(xml);
    writeInput(xml, header, ids);
    writeConfigInfo(xml, gauge.record);
    writeOutputVersion(xml, 1);
    writeObservables(xml, gauge.observables);
  }

  void noteRoundingFloor(XmlWriter& xml, const std::vector<ColumnSolve>& columns,
                         Warnings& warnings) const {
    const auto note = roundingFloorNote(columns, solver.tolerance);
    if (!note) return;
    xml.write("rounding_floor", *note);
    warnings.add(header.inverter, *note);
  }

  QuarkSpins spins;
  ActionInput action;
  SolverParams solver;
  PropagatorHeader header;
};

Inversion readInversion(const XmlElement& param, const PerDirection& extents,
                        bool staggered = false) {
  const int version = readVersion(param, 4, 10);
  const QuarkSpins spins = readSpins(param, version);
  const auto outerBoundary = readOuterBoundary(param, version);
  const ActionInput action =
      readFermionAction(param.child("FermionAction"), extents, outerBoundary,
                        staggered ? std::vector{QuarkField::Staggered}
                                  : std::vector{QuarkField::Dirac, QuarkField::DomainWall});
  return {spins,
          action,
          readInvertParam(param.child("InvertParam"), action),
          {.action = param.child("FermionAction"),
           .outerBoundary = outerBoundary,
           .inverter = param.child("InvertParam"),
           .spinType = kSpinTypes[static_cast<int>(spins)],
           .obsvP = version >= 9 ? param.get<bool>("obsvP") : param.getOr("obsvP", false),
           .mass = action.params.mass,
           .boundary = action.state.statedBoundary,
           .phases = action.state.boundary}};
}

void checkStaggeredInversion(const XmlElement& param, const Inversion& inversion) {
  inversion.header.action.child("Mass");  // which only a monomial may leave out
  if (inversion.spins != QuarkSpins::Full)
    param.fail("staggered quarks have no source spins to choose from; ask for FULL");
}

/// Boundary quarks start one step away, and other sources fill more than a slice.
bool isOnItsSlice(const SourceHeader& source) {
  return !source.type.starts_with("SF_") && source.type != "MOMENTUM_VOLUME_SOURCE" &&
         source.type != "PARTIAL_WALL_SOURCE" && source.statedTime == source.time();
}

/// Only the steps that led to a source from MAKE_SOURCE_FERM are known.
ObjectRecord solutionFor(const ObjectRecord& source, const PropagatorHeader& header,
                         const GaugeRecord& gauge) {
  if (source.quark && !source.quark->propagator)
    return ObjectRecord::of({gauge, source.quark->source, header});
  return {[header, origin = source.write](XmlWriter& xml) {
    xml.push("FermionSolution");
    header.write(xml, "ForwardProp");
    xml.push("Source_record_info");
    origin(xml);
    xml.pop();
    xml.pop();
  }};
}

}  // namespace

Action readPropagator(bool staggered, const XmlElement& input, Job& job) {
  Inversion inversion = readInversion(input.child("Param"), job.extents, staggered);
  if (staggered) checkStaggeredInversion(input.child("Param"), inversion);
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto source =
      job.objects.quark(ids.child("source_id"),
                        staggered ? std::vector{ObjectKind::StaggeredSource}
                                  : std::vector{ObjectKind::Source, ObjectKind::SequentialSource});
  const GaugeBoundary& ends = inversion.action.state.boundary.ends;
  if (const auto& sequential = source->record.sequential) {
    checkSourceSlice(ids.child("source_id"), ends, sequential->header.decayDirection,
                     sequential->header.sinkTime);
  } else if (const SourceHeader& origin = source->record.source; isOnItsSlice(origin)) {
    checkSourceSlice(ids.child("source_id"), ends, origin.decayDirection, origin.time());
  }
  const auto propagator = job.objects.declare(
      ids.child("prop_id"),
      {gauge->record, source->record.source, inversion.header, {}, source->record.sequential});
  provideForSolver(inversion.solver, inversion.header.inverter, job,
                   staggered ? 5 * kGaugeBytes : 2 * kPropagatorBytes + inversion.bytesOnLayers(),
                   1);
  if (!staggered) inversion.reserveColumns(job.objects);

  return [=, &job](XmlWriter& xml) {
    const SolverParams params = inversion.paramsAlong(source->record.source.decayDirection);
    std::optional<WallCorrelators> walls;
    const SolvedPropagator<AnyField> solved = inversion.solve(gauge->links, params, *source, walls);
    propagator->fill(solved.field);

    inversion.writeStart(xml, ids, *gauge);
    writeOrigin(xml, *source);
    writeInGroup(xml, "Source_correlator", "source_corr", source->correlator);
    writeSolves(xml, solved.columns, walls, source->record.source);
    inversion.noteRoundingFloor(xml, solved.columns, job.warnings);
    writeInGroup(xml, "Prop_correlator", "prop_corr", propagator->correlator);
    return fmt::format("{}, {} solves, {} iterations{}", propagator->id, solved.columns.size(),
                       totalIterations(solved.columns), levelsUsedBy(params));
  };
}

Action readFermionPropagator(const XmlElement& input, Job& job) {
  Inversion inversion = readInversion(input.child("Param"), job.extents);
  if (inversion.spins != QuarkSpins::Full) {
    input.child("Param").fail("one fermion has no source spins to choose from; ask for FULL");
  }
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto source = job.objects.field(ids.child("source_id"), FieldKind::Fermion);
  const auto solution =
      job.objects.declareField(ids.child("prop_id"), FieldKind::Fermion,
                               solutionFor(source->record, inversion.header, gauge->record));
  const auto& steps = source->record.quark;
  const int decay = steps ? steps->source.decayDirection : Nd - 1;
  provideForSolver(inversion.solver, inversion.header.inverter, job,
                   kPropagatorBytes + inversion.bytesOnLayers(), 1);

  return [=, &job](XmlWriter& xml) {
    const AnyField& b = *source->field;
    AnyField x(b.type(), b.geometry());
    const SolverParams params = inversion.paramsAlong(decay);
    const SolveResult result = inversion.solverOn(gauge->links, params)(x, b)[0];
    solution->field.emplace(x);
    inversion.writeStart(xml, ids, *gauge);
    writeSliceNorms(xml, "Source_correlator", "source_corr", b, decay);
    writeInGroup(xml, "Relaxation_Iterations", "ncg_had", result.iterations);
    xml.write("resid", result.residual);
    inversion.noteRoundingFloor(xml, {{.result = result}}, job.warnings);
    writeSliceNorms(xml, "Prop_correlator", "prop_corr", x, decay);
    return fmt::format("{}, {} iterations{}", ids.get<std::string>("prop_id"), result.iterations,
                       levelsUsedBy(params));
  };
}

}  // namespace latjit::detail::chroma
