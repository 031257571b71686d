// The groups that the monomials of Wilson-like quarks share, whatever their action.
#pragma once

#include "fermion_action.h"
#include "hmc/monomial_kinds.h"

namespace latjit::detail::chroma {

using Terms = std::vector<std::shared_ptr<ActionTerm>>;

/// The <FermionAction> in `holder`, which must have the preconditioning that the name says.
ActionInput readQuarks(const XmlElement& holder, Preconditioning wanted,
                       const MonomialContext& context, QuarkField field = QuarkField::Dirac);

/// Only even-odd Wilson-like quarks in four dimensions can take a <ShiftedMass>.
AnyQuarkAction operatorOf(const ActionInput& action, double shiftedMass = 0);

/// Terms that share the smearing of the action's state.
std::unique_ptr<Monomial> onLinksOf(const ActionInput& action, Terms terms);

/// The optional <ChronologicalPredictor>, by its name for four dimensions or for five.
Predictor readPredictor(const XmlElement& monomial);

/// The <Action> and <PrecAction> of a ratio of two flavours.
struct RatioInput {
  ActionInput n;
  ActionInput w;
  TwoFlavourParams params;
  SolverParams solverOfW;
};

RatioInput readRatioInput(const XmlElement& monomial, Preconditioning wanted,
                          const MonomialContext& context, QuarkField field = QuarkField::Dirac);

/// The <ActionApprox> and <ForceApprox> in `holder`, for one pseudofermion less its mean.
RationalParams readRationalParams(const XmlElement& holder, const ActionInput& action,
                                  const MonomialContext& context);

}  // namespace latjit::detail::chroma
