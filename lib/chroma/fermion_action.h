// <FermionAction>.
#pragma once

#include <latjit/fermion/wilson.h>

#include <optional>

#include "values.h"

namespace latjit::detail::chroma {

/// The stout steps of STOUT_FERM_STATE, which come before the boundary condition.
struct StoutState {
  double rho = 0;
  int steps = 0;
  std::array<bool, Nd> directions{true, true, true, true};  // that are smeared and give staples
};

struct FermionAction {
  WilsonParams params;
  Preconditioning preconditioning = Preconditioning::None;
  PerDirection statedBoundary{};  // 0 if there is no <boundary>
  StoutState stout{};
};

/// From <Mass> or <Kappa>.
double readQuarkMass(const XmlElement& action);

/// `outerBoundary` is the <boundary> that old inputs keep beside the action.
FermionAction readFermionAction(const XmlElement& action, const PerDirection& extents,
                                const std::optional<XmlElement>& outerBoundary = {});

}  // namespace latjit::detail::chroma
