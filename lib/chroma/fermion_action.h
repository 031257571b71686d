// <FermionAction>.
#pragma once

#include <latjit/fermion/wilson.h>
#include <latjit/gauge/stout.h>

#include <optional>

#include "values.h"

namespace latjit::detail::chroma {

struct FermionAction {
  WilsonParams params;
  Preconditioning preconditioning = Preconditioning::None;
  PerDirection statedBoundary{};  // 0 if there is no <boundary>
  StoutParams stout{.steps = 0};  // comes before the boundary condition
};

/// From <Mass> or <Kappa>.
double readQuarkMass(const XmlElement& action);

/// Adds those of a TWISTED_FERMBC group.
void readTwists(const XmlElement& bc, FermionBoundary& boundary);

/// `outerBoundary` is the <boundary> that old inputs keep beside the action.
FermionAction readFermionAction(const XmlElement& action, const PerDirection& extents,
                                const std::optional<XmlElement>& outerBoundary = {});

}  // namespace latjit::detail::chroma
