// The <FermState>, <FermionBC> or <boundary> of an action: the links as its quarks see them.
#pragma once

#include <latjit/fermion/boundary.h>

#include <optional>

#include "state_smearing.h"
#include "values.h"

namespace latjit::detail::chroma {

struct FermionState {
  bool sameLinksAs(const FermionState& other) const;

  FermionBoundary boundary{};
  PerDirection statedBoundary{};  // 0 if there is no <boundary>
  StateSmearing smearing{};       // comes before the boundary condition
};

/// Whether the action has one of the three elements.
bool hasFermionState(const XmlElement& action);

/// That one. `outerBoundary` is the <boundary> that old inputs keep beside the action.
XmlElement fermionStateOf(const XmlElement& action,
                          const std::optional<XmlElement>& outerBoundary = {});

FermionState readFermionState(const XmlElement& element);

/// Adds those of a TWISTED_FERMBC group.
void readTwists(const XmlElement& bc, FermionBoundary& boundary);

}  // namespace latjit::detail::chroma
