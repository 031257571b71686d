// The paths of links that BUILDING_BLOCKS and NPR_VERTEX carry a quark along.
#pragma once

#include "fermion_state.h"
#include "measurements.h"

namespace latjit::detail::chroma {

struct PathInput {
  /// With the state's smearing and boundary condition.
  GaugeField linksOn(const GaugeField& u) const;
  /// Of those links if the input names a state, and otherwise of the gauge field.
  GaugeObservables observables(const GaugeObject& gauge, const GaugeField& links) const;

  int maxLinks;
  FermionState state;
  bool hasState;
};

/// From <links_max>, and from the <FermState> if there is one. Without it the links have the
/// boundary condition of `quark`.
PathInput readPaths(const XmlElement& param, const std::optional<XmlElement>& state,
                    const QuarkObject& quark, Job& job);

}  // namespace latjit::detail::chroma
