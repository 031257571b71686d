// The monomials of Wilson-like quarks. Chroma reports some of their actions less their mean.
#include "hmc/quark_monomials.h"
#include "inverter.h"
#include "named_objects.h"

namespace latjit::detail::chroma {
namespace {

enum class Diagonal : bool { LeftOut, Included };

/// The determinant that the action's even-odd form leaves out.
std::shared_ptr<ActionTerm> leftOutOf(const ActionInput& action, double flavours) {
  return diagonalLogDeterminant(action.params, flavours,
                                action.preconditioning == Preconditioning::EvenOdd ? even : all);
}

template <Preconditioning kPreconditioning, Diagonal kDiagonal, SubtractMean kSubtractMean>
std::unique_ptr<Monomial> readTwoFlavours(const XmlElement& input, const MonomialContext& context) {
  const ActionInput action = readQuarks(input, kPreconditioning, context);
  const TwoFlavourParams params{readInvertParam(input.child("InvertParam"), action),
                                readPredictor(input), kSubtractMean};
  Terms terms{twoFlavours(operatorOf(action), params)};
  if (kDiagonal == Diagonal::Included) terms.push_back(leftOutOf(action, 2));
  return onLinksOf(action, std::move(terms));
}

std::unique_ptr<Monomial> readEvenPartOfTwo(const XmlElement& input,
                                            const MonomialContext& context) {
  const ActionInput action = readQuarks(input, Preconditioning::EvenOdd, context);
  return onLinksOf(action, {leftOutOf(action, 2)});
}

template <Preconditioning kPreconditioning>
std::unique_ptr<Monomial> readLogDeterminant(const XmlElement& input,
                                             const MonomialContext& context) {
  const ActionInput action = readQuarks(input, kPreconditioning, context);
  return onLinksOf(action, {leftOutOf(action, input.get<double>("num_flavors"))});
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

/// A chain of ratios, each with its own pseudofermion.
template <Preconditioning kPreconditioning>
std::unique_ptr<Monomial> readShiftedRatios(const XmlElement& input,
                                            const MonomialContext& context) {
  const XmlElement holder = input.child("Action");
  const ActionInput action = readQuarks(holder, kPreconditioning, context);
  const TwoFlavourParams params{readInvertParam(holder.child("InvertParam"), action),
                                readPredictor(input)};
  const int count = input.child("NumofHasenTerms").inRange(1, 64);
  const XmlElement shifts = input.child("ShiftedMass");
  std::vector<AnyQuarkAction> n;
  for (const double mu : shifts.list<double>(count + 1))
    n.push_back(blaming(shifts, [&] { return operatorOf(action, mu); }));
  Terms terms;
  for (int j = 0; j < count; ++j)
    terms.push_back(twoFlavourRatio(n[j], params, n[j + 1], params.solver));
  return onLinksOf(action, std::move(terms));
}

/// What cancels the last denominator of such a chain.
template <Preconditioning kPreconditioning>
std::unique_ptr<Monomial> readShiftedFlavours(const XmlElement& input,
                                              const MonomialContext& context) {
  const ActionInput action = readQuarks(input, kPreconditioning, context);
  const XmlElement shift = input.child("ShiftedMass");
  const auto mu = shift.as<double>();
  return onLinksOf(
      action,
      {twoFlavours(blaming(shift, [&] { return operatorOf(action, mu); }),
                   {readInvertParam(input.child("InvertParam"), action), readPredictor(input)})});
}

}  // namespace

std::vector<MonomialKind> wilsonMonomialKinds() {
  using enum Preconditioning;
  constexpr std::int64_t kForce = 6 * kGaugeBytes;
  constexpr const char* kTwo = "TwoFlavorExactEvenOddPrecWilsonTypeFermMonomial";
  constexpr const char* kTwoWithDiagonal = "TwoFlavorExactEvenOddPrecLogDetWilsonTypeFermMonomial";
  constexpr const char* kRatio = "TwoFlavorExactEOPrecRatioConvConvWilsonTypeFermMonomialT";
  constexpr const char* kRatios = "PrecConstDetTwoFlavorRatioConvConvMultihasenFermMonomial";
  constexpr const char* kOne = "OneFlavorRatExactEvenOddPrecWilsonTypeFermMonomial";
  return {
      {"TWO_FLAVOR_UNPREC_FERM_MONOMIAL", "TwoFlavorExactUnprecWilsonTypeFermMonomial",
       readTwoFlavours<None, Diagonal::LeftOut, SubtractMean::No>, kForce},
      {"TWO_FLAVOR_UNPREC_RATIO_CONV_CONV_FERM_MONOMIAL",
       "TwoFlavorExactUnprecRatioConvConvWilsonTypeFermMonomial", readRatio<None>, kForce},
      {"ONE_FLAVOR_UNPREC_FERM_RAT_MONOMIAL", "OneFlavorRatExactUnprecWilsonTypeFermMonomial",
       readRational<None>, kForce},

      {"TWO_FLAVOR_EOPREC_CONSTDET_FERM_MONOMIAL", kTwo,
       readTwoFlavours<EvenOdd, Diagonal::LeftOut, SubtractMean::Yes>, kForce},
      {"TWO_FLAVOR_EOPREC_LOGDET_FERM_MONOMIAL", kTwoWithDiagonal,
       readTwoFlavours<EvenOdd, Diagonal::Included, SubtractMean::No>, kForce, readEvenPartOfTwo},
      {"N_FLAVOR_LOGDET_EVEN_EVEN_FERM_MONOMIAL", "EvenOddPrecLogDetEvenEvenMonomial",
       readLogDeterminant<EvenOdd>, kForce},
      {"TWO_FLAVOR_EOPREC_CONSTDET_RATIO_CONV_CONV_FERM_MONOMIAL", kRatio, readRatio<EvenOdd>,
       kForce},
      {"TWO_FLAVOR_EOPREC_CONSTDET_RATIO_CONV_CONV_MULTIHASEN_FERM_MONOMIAL", kRatios,
       readShiftedRatios<EvenOdd>, kForce},
      {"TWO_FLAVOR_EOPREC_CONSTDET_MULTIHASEN_CANCEL_FERM_MONOMIAL", "S",
       readShiftedFlavours<EvenOdd>, kForce},
      {"ONE_FLAVOR_EOPREC_CONSTDET_FERM_RAT_MONOMIAL", kOne, readRational<EvenOdd>, kForce},

      {"TWO_FLAVOR_SEOPREC_CONSTDET_FERM_MONOMIAL", kTwo,
       readTwoFlavours<SymmetricEvenOdd, Diagonal::LeftOut, SubtractMean::Yes>, kForce},
      {"TWO_FLAVOR_SEOPREC_LOGDET_FERM_MONOMIAL", kTwoWithDiagonal,
       readTwoFlavours<SymmetricEvenOdd, Diagonal::Included, SubtractMean::No>, kForce},
      {"N_FLAVOR_LOGDET_DIAG_FERM_MONOMIAL", "SymEvenOddPrecLogDetDiagMonomial",
       readLogDeterminant<SymmetricEvenOdd>, kForce},
      {"TWO_FLAVOR_SEOPREC_CONSTDET_RATIO_CONV_CONV_FERM_MONOMIAL", kRatio,
       readRatio<SymmetricEvenOdd>, kForce},
      {"TWO_FLAVOR_SEOPREC_CONSTDET_RATIO_CONV_CONV_MULTIHASEN_FERM_MONOMIAL", kRatios,
       readShiftedRatios<SymmetricEvenOdd>, kForce},
      {"TWO_FLAVOR_SEOPREC_CONSTDET_MULTIHASEN_CANCEL_FERM_MONOMIAL", "S",
       readShiftedFlavours<SymmetricEvenOdd>, kForce},
      {"ONE_FLAVOR_SEOPREC_CONSTDET_FERM_RAT_MONOMIAL", kOne, readRational<SymmetricEvenOdd>,
       kForce},
  };
}

}  // namespace latjit::detail::chroma
