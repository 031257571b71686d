#include "link_paths.h"

#include <fmt/format.h>
#include <latjit/measure/building_blocks.h>

namespace latjit::detail::chroma {

GaugeField PathInput::linksOn(const GaugeField& u) const {
  return withBoundary(state.smearing(u), state.boundary);
}

GaugeObservables PathInput::observables(const GaugeObject& gauge, const GaugeField& links) const {
  return hasState ? gaugeObservables(links) : gauge.observables;
}

PathInput readPaths(const XmlElement& param, const std::optional<XmlElement>& state,
                    const QuarkObject& quark, Job& job) {
  const int maxLinks = param.child("links_max").inRange(0, kMaxPathLinks);
  const FermionState own{quark.record.propagator.value().phases};
  if (!state) return {maxLinks, own, false};
  const FermionState stated = readFermionState(*state);
  if (maxLinks > 0 && !own.sameLinksAs({stated.boundary})) {
    job.warnings.add(*state, fmt::format("this boundary condition is not that of \"{}\", so paths "
                                         "that cross the boundary get other phases than the quark",
                                         quark.id));
  }
  return {maxLinks, stated, true};
}

}  // namespace latjit::detail::chroma
