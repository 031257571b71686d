// <FermionAction>.
#pragma once

#include <latjit/fermion/staggered.h>
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/stout.h>

#include <optional>

#include "values.h"

namespace latjit::detail::chroma {

/// What the user of an action can work with.
enum class QuarkField : bool { Dirac, Staggered };

struct ActionInput {
  /// Of Dirac fermions, on the links before the stout smearing.
  LinearSystem<LatticeFermion> systemOn(const GaugeField& u, Preconditioning form) const;

  FermionAction fermions;  // without the stout smearing
  /// What other groups repeat or record. Staggered quarks have only the boundary.
  WilsonParams params;
  StaggeredParams staggered;
  Preconditioning preconditioning = Preconditioning::None;
  PerDirection statedBoundary{};  // 0 if there is no <boundary>
  StoutParams stout{.steps = 0};  // comes before the boundary condition
};

/// From <Mass> or <Kappa>.
double readQuarkMass(const XmlElement& action);

/// Adds those of a TWISTED_FERMBC group.
void readTwists(const XmlElement& bc, FermionBoundary& boundary);

/// `outerBoundary` is the <boundary> that old inputs keep beside the action.
ActionInput readFermionAction(const XmlElement& action, const PerDirection& extents,
                              const std::optional<XmlElement>& outerBoundary = {},
                              QuarkField field = QuarkField::Dirac);

}  // namespace latjit::detail::chroma
