#include "hmc/quark_monomials.h"

#include <fmt/format.h>

#include "hmc/rational_input.h"
#include "inverter.h"

namespace latjit::detail::chroma {

ActionInput readQuarks(const XmlElement& holder, Preconditioning wanted,
                       const MonomialContext& context, QuarkField field) {
  const XmlElement element = holder.child("FermionAction");
  std::vector fields{field};
  if (field == QuarkField::Dirac) fields.push_back(QuarkField::Doublet);
  ActionInput action = readFermionAction(element, context.extents, {}, fields);
  if (action.preconditioning != wanted) {
    constexpr std::array kForms{"an unpreconditioned", "an even-odd",
                                "a symmetric even-odd (SEOPREC)"};
    element.child("FermAct").fail(
        fmt::format("this monomial needs {} action, found {}; change one of them",
                    kForms[static_cast<int>(wanted)], element.get<std::string>("FermAct")));
  }
  if (wanted == Preconditioning::SymmetricEvenOdd)
    action.symmetricTwist = element.getOr("TwistedM", 0.0);
  if (action.symmetricTwist != 0) blaming(element.child("TwistedM"), [&] { operatorOf(action); });
  return action;
}

AnyQuarkAction operatorOf(const ActionInput& action, double shiftedMass) {
  if (shiftedMass == 0 && action.symmetricTwist == 0)
    return dynamicalQuarks(action.fermions, action.preconditioning);
  WilsonParams twisted = action.params;
  twisted.oddTwist += shiftedMass;
  return dynamicalQuarks(
      action.preconditioning == Preconditioning::SymmetricEvenOdd
          ? twistedSymmetricFermions(action.params, action.symmetricTwist, shiftedMass)
          : wilsonFermions(twisted),
      Preconditioning::EvenOdd);
}

std::unique_ptr<Monomial> onLinksOf(const ActionInput& action, Terms terms) {
  return makeMonomial(std::move(terms), action.state.smearing.apply);
}

Predictor readPredictor(const XmlElement& monomial) {
  const auto group = monomial.optionalChild("ChronologicalPredictor");
  if (!group) return {};
  Predictor predictor{group->child("Name").choice<Predictor::Kind>({
      {"ZERO_GUESS_4D_PREDICTOR", Predictor::Kind::Zero},
      {"ZERO_GUESS_5D_PREDICTOR", Predictor::Kind::Zero},
      {"LAST_SOLUTION_4D_PREDICTOR", Predictor::Kind::LastSolution},
      {"LAST_SOLUTION_5D_PREDICTOR", Predictor::Kind::LastSolution},
      {"LINEAR_EXTRAPOLATION_4D_PREDICTOR", Predictor::Kind::LinearExtrapolation},
      {"LINEAR_EXTRAPOLATION_5D_PREDICTOR", Predictor::Kind::LinearExtrapolation},
      {"MINIMAL_RESIDUAL_EXTRAPOLATION_4D_PREDICTOR", Predictor::Kind::MinimalResidual},
      {"MINIMAL_RESIDUAL_EXTRAPOLATION_5D_PREDICTOR", Predictor::Kind::MinimalResidual},
      {"QUDA_4D_PREDICTOR", Predictor::Kind::MinimalResidual},
  })};
  if (const auto hint = group->optionalChild("Precision")) hint->markRead();
  if (predictor.kind == Predictor::Kind::MinimalResidual) {
    predictor.depth = group->child("MaxChrono").inRange(1, 64);
  }
  return predictor;
}

RatioInput readRatioInput(const XmlElement& monomial, Preconditioning wanted,
                          const MonomialContext& context, QuarkField field) {
  const XmlElement top = monomial.child("Action");
  const XmlElement bottom = monomial.child("PrecAction");
  const ActionInput n = readQuarks(top, wanted, context, field);
  const ActionInput w = readQuarks(bottom, wanted, context, field);
  if (!n.state.sameLinksAs(w.state))
    bottom.fail("both actions of a ratio see the same links; give them one smearing and boundary");
  if (n.fermions.type != w.fermions.type)
    bottom.fail("only one action of this ratio is a doublet; make both doublets, or neither");
  const SolverParams solver = readInvertParam(top.child("InvertParam"), n);
  return {n,
          w,
          {solver, readPredictor(monomial)},
          bottom.has("InvertParam") ? readInvertParam(bottom.child("InvertParam"), w) : solver};
}

RationalParams readRationalParams(const XmlElement& holder, const ActionInput& action,
                                  const MonomialContext& context) {
  RationalParams params{.subtractMean = SubtractMean::Yes,
                        .warnOfRange = context.rangeWarning(holder)};
  const auto readPart = [&](const char* name, RationalApproximation& found, SolverParams& solver) {
    found = readRationalApprox(holder.child(name).child("RationalApprox"), context.warnings);
    solver = readInvertParam(holder.child(name).child("InvertParam"), action);
  };
  readPart("ActionApprox", params.action, params.actionSolver);
  readPart("ForceApprox", params.force, params.forceSolver);
  return params;
}

}  // namespace latjit::detail::chroma
