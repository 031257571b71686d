// MRES, and the correlators that PROPAGATOR adds for domain-wall quarks.
#include <latjit/solver/solve.h>

#include <algorithm>

#include "common_groups.h"
#include "fermion_action.h"
#include "inverter.h"
#include "measurements.h"
#include "quark/wall_groups.h"

namespace latjit::detail::chroma {
namespace {

std::vector<double> countedFrom(const SourceHeader& source, std::vector<double> sums) {
  std::ranges::rotate(sums, sums.begin() + source.time());
  return sums;
}

/// The propagator's solver may be for another kind of quark, so only its target and limit serve.
SolverParams cgLike(const PropagatorHeader& header, const PerDirection& extents) {
  const SolverParams given = readInvertParam(
      header.inverter, readFermionAction(header.action, extents, header.outerBoundary,
                                         {QuarkField::Dirac, QuarkField::DomainWall}));
  return {.tolerance = given.tolerance,
          .maxIterations = given.maxIterations,
          .precision = given.precision};
}

}  // namespace

void writeWallCorrelators(XmlWriter& xml, const WallCorrelators& correlators,
                          const SourceHeader& source) {
  xml.write("bulk_norm2", correlators.bulk);
  writeInGroup(xml, "time_direction", "t_dir", source.decayDirection);
  for (const auto& [group, sums] : {std::pair{"DWF_ConservedAxial", correlators.conservedAxial},
                                    {"DWF_LocalAxial", correlators.localAxial},
                                    {"DWF_MidPoint_Pseudo", correlators.midpoint},
                                    {"DWF_Psuedo_Pseudo", correlators.pseudoscalar}}) {
    if (!sums.empty()) writeInGroup(xml, group, "mesprop", countedFrom(source, sums));
  }
}

Action readResidualMass(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  readVersion(param, 1, 1);
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto quark = job.objects.quark(ids.child("prop_id"), ObjectKind::Propagator);
  const PropagatorHeader& header = quark->record.propagator.value();
  const auto own = param.optionalChild("FermionAction");
  const ActionInput action =
      readFermionAction(own.value_or(header.action), job.extents,
                        own ? std::nullopt : header.outerBoundary, {QuarkField::DomainWall});
  const auto inverter = param.optionalChild("InvertParam");
  const SolverParams solver =
      withSlicesAlong(quark->record.source.decayDirection,
                      inverter ? readInvertParam(*inverter, action) : cgLike(header, job.extents));
  if (const auto unused = ids.optionalChild("source_id")) unused->markRead();
  job.objects.reserveWork(4 * kPropagatorBytes + action.fermions.layers * kWallSolveBytes);

  return [=](XmlWriter& xml) {
    const SourceHeader& source = quark->record.source;
    const AnyField& s = *quark->field;
    const AnyField defect = chiralDefect(action.state.smearing(gauge->links), *action.walls,
                                         action.preconditioning, krylov(solver), s);
    const auto write = [&](const char* group, const char* name, const auto& density) {
      writeInGroup(xml, group, name,
                   countedFrom(source, sliceSums(density, source.decayDirection)));
    };
    writeProgramInfo(xml);
    xml.push("Input");
    xml.embed(param);
    xml.embed(ids);
    xml.pop();
    writeConfigInfo(xml, gauge->record);
    writeOriginAs(xml, "Propagator", *quark);
    writeOutputVersion(xml, 1);
    writeObservables(xml, gauge->observables);
    writeInGroup(xml, "Forward_prop_correlator", "forward_prop_corr", quark->correlator);
    write("DeltaProp_correlator", "delta_prop_corr", localInnerProductReal(s, defect));
    write("DeltaSqProp_correlator", "delta_sq_prop_corr", localNorm2(defect));
    write("PsuedoPseudo_correlator", "pseudo_prop_corr", localNorm2(s));
    return quark->id;
  };
}

}  // namespace latjit::detail::chroma
