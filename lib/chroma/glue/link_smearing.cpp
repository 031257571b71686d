#include "glue/link_smearing.h"

#include <latjit/gauge/smearing.h>
#include <latjit/gauge/stout.h>

#include "glue/gauge_input.h"
#include "values.h"

namespace latjit::detail::chroma {
namespace {

int smearingVersion(const XmlElement& group, int fallback, int oldest, int newest) {
  return group.has("version") ? readVersion(group, oldest, newest) : fallback;
}

ProjectionParams readProjection(const XmlElement& group) {
  ProjectionParams params;
  if (const auto accuracy = group.optionalChild("BlkAccu"))
    params.accuracy = accuracy->atLeast(0.0);
  if (const auto sweeps = group.optionalChild("BlkMax")) params.maxSweeps = sweeps->positive<int>();
  return params;
}

Directions readSmearedDirections(const XmlElement& group) {
  return directionsOtherThan(group.get<int>("no_smear_dir"));
}

LinkSmearing readNoSmearing(const XmlElement& /*group*/, const GaugeBoundary& boundary) {
  return [=](const AnyGaugeField& u) { return withFrozenLinks(u, boundary); };
}

LinkSmearing readApe(const XmlElement& group, const GaugeBoundary& boundary) {
  const int version = smearingVersion(group, 1, 1, 2);
  const ApeParams params{.linkWeight = group.get<double>("link_smear_fact"),
                         .directions = readSmearedDirections(group),
                         .steps = group.child("link_smear_num").atLeast(0),
                         .projection = version >= 2 ? readProjection(group) : ProjectionParams(),
                         .boundary = boundary};
  return [=](const AnyGaugeField& u) { return apeSmear(u, params); };
}

LinkSmearing readHyp(const XmlElement& group, const GaugeBoundary& boundary) {
  const int version = readVersion(group, 2, 5);
  HypParams params{group.get<double>("alpha1"), group.get<double>("alpha2"),
                   group.get<double>("alpha3")};
  params.boundary = boundary;
  if (version >= 3) params.steps = group.child("num_smear").atLeast(0);
  if (version >= 4) params.directions = readSmearedDirections(group);
  if (version >= 5) params.projection = readProjection(group);
  return [=](const AnyGaugeField& u) { return hypSmear(u, params); };
}

LinkSmearing readStout(const XmlElement& group, const GaugeBoundary& boundary) {
  const int version = smearingVersion(group, 2, 2, 3);
  const StoutParams params{.rho = group.get<double>("link_smear_fact"),
                           .directions = version == 2
                                             ? readSmearedDirections(group)
                                             : readDirectionFlags(group.child("smear_dirs")),
                           .steps = group.child("link_smear_num").atLeast(0),
                           .boundary = boundary};
  return [=](const AnyGaugeField& u) { return stoutSmear(u, params); };
}

}  // namespace

LinkSmearing readLinkSmearing(const XmlElement& group, const GaugeBoundary& boundary) {
  using Read = LinkSmearing (*)(const XmlElement&, const GaugeBoundary&);
  return group.child("LinkSmearingType")
      .choice<Read>({{"NONE", readNoSmearing},
                     {"APE_SMEAR", readApe},
                     {"HYP_SMEAR", readHyp},
                     {"STOUT_SMEAR", readStout}})(group, boundary);
}

}  // namespace latjit::detail::chroma
