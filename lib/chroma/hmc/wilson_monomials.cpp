// The monomials of Wilson and clover quarks. Chroma reports some of their actions less their mean.
#include <fmt/format.h>

#include <tuple>

#include "fermion_action.h"
#include "hmc/gauge_action_input.h"
#include "hmc/monomial_kinds.h"
#include "hmc/rational_input.h"
#include "inverter.h"
#include "named_objects.h"

namespace latjit::detail::chroma {
namespace {

using Terms = std::vector<std::shared_ptr<ActionTerm>>;

/// The <FermionAction> in `holder`, which must have the preconditioning that the name says.
ActionInput readQuarks(const XmlElement& holder, Preconditioning wanted,
                       const MonomialContext& context) {
  const XmlElement element = holder.child("FermionAction");
  ActionInput action = readFermionAction(element, context.extents);
  if (action.preconditioning != wanted) {
    element.child("FermAct").fail(fmt::format(
        "this monomial needs {}, found {}; change one of them",
        wanted == Preconditioning::None ? "an unpreconditioned action" : "an even-odd action",
        element.get<std::string>("FermAct")));
  }
  return action;
}

AnyQuarkAction operatorOf(const ActionInput& action) {
  return dynamicalQuarks(action.fermions, action.preconditioning);
}

std::unique_ptr<Monomial> onLinksOf(const ActionInput& action, Terms terms) {
  return makeMonomial(std::move(terms), stoutSmearing(action.stout));
}

Predictor readPredictor(const XmlElement& monomial) {
  const auto group = monomial.optionalChild("ChronologicalPredictor");
  if (!group) return {};
  Predictor predictor{group->child("Name").choice<Predictor::Kind>({
      {"ZERO_GUESS_4D_PREDICTOR", Predictor::Kind::Zero},
      {"LAST_SOLUTION_4D_PREDICTOR", Predictor::Kind::LastSolution},
      {"LINEAR_EXTRAPOLATION_4D_PREDICTOR", Predictor::Kind::LinearExtrapolation},
      {"MINIMAL_RESIDUAL_EXTRAPOLATION_4D_PREDICTOR", Predictor::Kind::MinimalResidual},
      {"QUDA_4D_PREDICTOR", Predictor::Kind::MinimalResidual},
  })};
  if (const auto hint = group->optionalChild("Precision")) hint->markRead();
  if (predictor.kind == Predictor::Kind::MinimalResidual) {
    predictor.depth = group->child("MaxChrono").inRange(1, 64);
  }
  return predictor;
}

enum class EvenBlock : bool { LeftOut, Included };

template <Preconditioning kPreconditioning, EvenBlock kEvenBlock, SubtractMean kSubtractMean>
std::unique_ptr<Monomial> readTwoFlavours(const XmlElement& input, const MonomialContext& context) {
  const ActionInput action = readQuarks(input, kPreconditioning, context);
  const TwoFlavourParams params{readInvertParam(input.child("InvertParam"), action),
                                readPredictor(input), kSubtractMean};
  Terms terms{twoFlavours(operatorOf(action), params)};
  if (kEvenBlock == EvenBlock::Included) terms.push_back(evenLogDeterminant(action.params, 2));
  return onLinksOf(action, std::move(terms));
}

std::unique_ptr<Monomial> readLogDeterminant(const XmlElement& input,
                                             const MonomialContext& context) {
  const ActionInput action = readQuarks(input, Preconditioning::EvenOdd, context);
  return onLinksOf(action, {evenLogDeterminant(action.params, input.get<double>("num_flavors"))});
}

template <Preconditioning kPreconditioning>
std::unique_ptr<Monomial> readRatio(const XmlElement& input, const MonomialContext& context) {
  const XmlElement top = input.child("Action");
  const XmlElement bottom = input.child("PrecAction");
  const ActionInput n = readQuarks(top, kPreconditioning, context);
  const ActionInput w = readQuarks(bottom, kPreconditioning, context);
  const auto stateOf = [](const ActionInput& action) {
    return std::tie(action.stout.steps, action.stout.rho, action.stout.directions,
                    action.params.boundary.factors, action.params.boundary.twistsByPi);
  };
  if (stateOf(n) != stateOf(w)) {
    bottom.fail("both actions of a ratio see the same links; give them one smearing and boundary");
  }
  const TwoFlavourParams params{readInvertParam(top.child("InvertParam"), n), readPredictor(input)};
  const SolverParams solverOfW =
      bottom.has("InvertParam") ? readInvertParam(bottom.child("InvertParam"), w) : params.solver;
  return onLinksOf(n, {twoFlavourRatio(operatorOf(n), params, operatorOf(w), solverOfW)});
}

template <Preconditioning kPreconditioning>
std::unique_ptr<Monomial> readRational(const XmlElement& input, const MonomialContext& context) {
  const XmlElement holder = input.child("Action");
  const ActionInput action = readQuarks(holder, kPreconditioning, context);
  RationalParams params{.pseudofermions = input.child("num_pf").inRange(1, 1024),
                        .subtractMean = SubtractMean::Yes,
                        .warnOfRange = context.rangeWarning(holder)};
  const auto readPart = [&](const char* name, RationalApproximation& found, SolverParams& solver) {
    found = readRationalApprox(holder.child(name).child("RationalApprox"), context.warnings);
    solver = readInvertParam(holder.child(name).child("InvertParam"), action);
  };
  readPart("ActionApprox", params.action, params.actionSolver);
  readPart("ForceApprox", params.force, params.forceSolver);
  return onLinksOf(action, {rationalFlavours(operatorOf(action), params)});
}

}  // namespace

std::vector<MonomialKind> wilsonMonomialKinds() {
  constexpr Preconditioning kNone = Preconditioning::None;
  constexpr Preconditioning kEvenOdd = Preconditioning::EvenOdd;
  constexpr std::int64_t kSolve = 8 * kGaugeBytes + 8 * sizeof(Fermion);
  constexpr std::int64_t kShifted = kSolve + 24 * sizeof(Fermion);
  return {
      {"TWO_FLAVOR_UNPREC_FERM_MONOMIAL", "TwoFlavorExactUnprecWilsonTypeFermMonomial",
       readTwoFlavours<kNone, EvenBlock::LeftOut, SubtractMean::No>, kSolve},
      {"TWO_FLAVOR_EOPREC_CONSTDET_FERM_MONOMIAL",
       "TwoFlavorExactEvenOddPrecWilsonTypeFermMonomial",
       readTwoFlavours<kEvenOdd, EvenBlock::LeftOut, SubtractMean::Yes>, kSolve},
      {"TWO_FLAVOR_EOPREC_LOGDET_FERM_MONOMIAL",
       "TwoFlavorExactEvenOddPrecLogDetWilsonTypeFermMonomial",
       readTwoFlavours<kEvenOdd, EvenBlock::Included, SubtractMean::No>, kSolve},
      {"N_FLAVOR_LOGDET_EVEN_EVEN_FERM_MONOMIAL", "EvenOddPrecLogDetEvenEvenMonomial",
       readLogDeterminant, kSolve},
      {"TWO_FLAVOR_UNPREC_RATIO_CONV_CONV_FERM_MONOMIAL",
       "TwoFlavorExactUnprecRatioConvConvWilsonTypeFermMonomial", readRatio<kNone>, kSolve},
      {"TWO_FLAVOR_EOPREC_CONSTDET_RATIO_CONV_CONV_FERM_MONOMIAL",
       "TwoFlavorExactEOPrecRatioConvConvWilsonTypeFermMonomialT", readRatio<kEvenOdd>, kSolve},
      {"ONE_FLAVOR_UNPREC_FERM_RAT_MONOMIAL", "OneFlavorRatExactUnprecWilsonTypeFermMonomial",
       readRational<kNone>, kShifted},
      {"ONE_FLAVOR_EOPREC_CONSTDET_FERM_RAT_MONOMIAL",
       "OneFlavorRatExactEvenOddPrecWilsonTypeFermMonomial", readRational<kEvenOdd>, kShifted},
  };
}

}  // namespace latjit::detail::chroma
