// SCHROEDINGER_FUNCTIONAL_PCAC.
#include <fmt/format.h>
#include <latjit/measure/schroedinger.h>
#include <latjit/solver/solve.h>

#include <algorithm>

#include "common_groups.h"
#include "fermion_action.h"
#include "inverter.h"
#include "measurements.h"
#include "subspaces.h"

namespace latjit::detail::chroma {
namespace {

/// Those of the upper end are reflected in time, so that both start at their source.
void writeBoundaryCorrelators(XmlWriter& xml, const SchroedingerCorrelators& all) {
  BoundaryCorrelators upper = all.from(LatticeEnd::Upper);
  std::ranges::reverse(upper.pseudoscalar);
  std::ranges::reverse(upper.axial);
  for (double& value : upper.axial) value = -value;
  xml.push("PCAC_measurements");
  for (const int direction : {-1, 1}) {
    const BoundaryCorrelators& one = direction < 0 ? upper : all.from(LatticeEnd::Lower);
    xml.push("elem");
    xml.write("direction", direction);
    xml.write("pseudo_prop", one.pseudoscalar);
    xml.write("axial_prop", one.axial);
    xml.pop();
  }
  xml.pop();
}

void writeAxialPair(XmlWriter& xml, const std::string& prefix, const AxialPair& pair) {
  xml.write(prefix + "_AA", pair.aa);
  xml.write(prefix + "_AP_PA", pair.ap);
  xml.write(prefix + "_PP", pair.pp);
}

}  // namespace

Action readSchroedingerPcac(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  const XmlElement request = input.child("SFpcac");
  const XmlElement ids = input.child("NamedObject");
  readVersion(param, 9, 10);
  param.child("quarkSpinType").choiceIndex({"FULL"});
  const ActionInput action = readFermionAction(param.child("FermionAction"), job.extents);
  const GaugeBoundary ends = action.state.boundary.ends;
  if (ends.periodic()) {
    param.child("FermionAction")
        .fail(
            "boundary quarks need a lattice with ends; use SCHROEDINGER_NONPERT_FERMBC or its "
            "like");
  }
  if (readDirection(request.child("decay_dir")) != ends.direction)
    request.child("decay_dir").fail(fmt::format("the action has {}; write that", nameOf(ends)));
  const bool vector = request.get<bool>("ZVfactP");
  const bool axial = request.get<bool>("ZAfactP");
  const int x = request.get<int>("x0");
  const int y = request.get<int>("y0");
  if (axial)
    blaming(request, [&] { checkCurrentSlices(x, y, ends, Layout::lattSize().toVector()); });
  SolverParams solver = readInvertParam(param.child("InvertParam"), action);
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  provideForSolver(solver, param.child("InvertParam"), job, 5 * kPropagatorBytes, 1);

  return [=](XmlWriter& xml) {
    const GaugeField u = action.state.smearing(gauge->links);
    const System system =
        fermionSystem(u, action.fermions, action.preconditioning, action.fermions.type);
    SchroedingerCorrelators correlators(
        solverOf(system, krylov(withSetup(withSlicesAlong(ends.direction, solver)))),
        withBoundary(u, action.state.boundary), ends);
    writeProgramInfo(xml);
    xml.push("Input");
    for (const XmlElement& group : {param, request, ids}) xml.embed(group);
    xml.pop();
    writeConfigInfo(xml, gauge->record);
    writeOutputVersion(xml, 1);
    writeObservables(xml, gauge->observables);
    xml.push("sfpcac");
    writeBoundaryCorrelators(xml, correlators);
    if (vector) {
      xml.push("ZV_measurements");
      xml.write("f_1", correlators.endToEnd());
      xml.write("vector_corr", correlators.vectorCurrent());
      xml.pop();
    }
    if (axial) {
      xml.push("ZA_measurements");
      xml.write("f_1", correlators.endToEnd());
      writeAxialPair(xml, "f", correlators.connectedPair(x, y));
      writeAxialPair(xml, "fd", correlators.disconnectedPair(x, y));
      xml.pop();
    }
    writeInGroup(xml, "Relaxation_Iterations", "ncg_had", correlators.iterations());
    xml.pop();
    return fmt::format("f_1 {:.8f}, {} iterations", correlators.endToEnd(),
                       correlators.iterations());
  };
}

}  // namespace latjit::detail::chroma
