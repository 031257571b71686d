// What defines a kind of quark. Its even-odd forms, its stored forms, its propagators, its
// monomials and their forces all follow from this.
#pragma once

#include <latjit/fermion/boundary.h>
#include <latjit/solver/linear_operator.h>
#include <latjit/solver/stencil.h>

namespace latjit {

struct FermionAction {
  /// M on these links, which are smeared already. A tape must be able to differentiate the hop and
  /// the diagonal. Nothing is assumed of their adjoints but what the formulas say.
  std::function<Stencil(const QuarkLinks& u)> formulas;
  FermionBoundary boundary{};
  /// For three colours. The links decide the group, which gives its `fundamental` type.
  SiteType type = siteTypeOf<LatticeFermion>;
  /// Any DSL code from links to links; there may be more of them afterwards. Empty means none.
  std::function<AnyGaugeField(const AnyGaugeField& u)> smearing{};
  /// If the physical quark is not M's own field, its propagator is solutionOut M^-1 sourceIn.
  std::function<AnyExpr(const AnyExpr& source)> sourceIn{};
  std::function<AnyExpr(const AnyExpr& solution)> solutionOut{};
  /// Whether the formulas add `u.boundaryTerm()` to the diagonal. If not, cF must be 1.
  bool addsBoundaryTerm = false;
  /// If not 0, M acts on the links' geometry extended by so many layers, which share the links.
  int layers = 0;
  /// Takes a source onto those layers, after `sourceIn`.
  std::function<AnyExpr(const QuarkLinks& u, const AnyExpr& source)> sourceOnLayers{};
};

/// The links as the formulas get them.
QuarkLinks linksOf(const FermionAction& action, const AnyGaugeField& u);

/// Smears the links, and puts them into the formulas.
Stencil stencilOf(const FermionAction& action, const AnyGaugeField& u);

/// M x = b in one of the forms of `stencilSystem`, on fields of `type`: the action's for the group
/// of the links, in either precision.
System fermionSystem(const AnyGaugeField& u, const FermionAction& action, Preconditioning form,
                     SiteType type);

template <class Field = LatticeFermion>
LinearSystem<Field> fermionSystem(const AnyGaugeField& u, const FermionAction& action,
                                  Preconditioning form) {
  return typed<Field>(fermionSystem(u, action, form, siteTypeOf<Field>));
}

}  // namespace latjit
