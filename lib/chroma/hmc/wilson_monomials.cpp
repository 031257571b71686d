// The monomials of Wilson and clover quarks. Chroma reports some of their actions less their mean.
#include "hmc/quark_monomials.h"
#include "inverter.h"
#include "named_objects.h"

namespace latjit::detail::chroma {
namespace {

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
  const auto [n, w, params, solverOfW] = readRatioInput(input, kPreconditioning, context);
  return onLinksOf(n, {twoFlavourRatio(operatorOf(n), params, operatorOf(w), solverOfW)});
}

template <Preconditioning kPreconditioning>
std::unique_ptr<Monomial> readRational(const XmlElement& input, const MonomialContext& context) {
  const XmlElement holder = input.child("Action");
  const ActionInput action = readQuarks(holder, kPreconditioning, context);
  RationalParams params = readRationalParams(holder, action, context);
  params.pseudofermions = input.child("num_pf").inRange(1, 1024);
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
