// The monomials of domain-wall quarks. None adds Pauli-Villars fields or subtracts a mean.
#include <fmt/format.h>

#include "hmc/quark_monomials.h"
#include "inverter.h"
#include "named_objects.h"

namespace latjit::detail::chroma {
namespace {

constexpr QuarkField kWalls = QuarkField::DomainWall;

template <Preconditioning kForm>
std::unique_ptr<Monomial> readTwoWallFlavours(const XmlElement& input,
                                              const MonomialContext& context) {
  const ActionInput action = readQuarks(input, kForm, context, kWalls);
  const TwoFlavourParams params{readInvertParam(input.child("InvertParam"), action),
                                readPredictor(input)};
  return onLinksOf(action, {twoFlavours(operatorOf(action), params)});
}

template <Preconditioning kForm>
std::unique_ptr<Monomial> readWallRatio(const XmlElement& input, const MonomialContext& context) {
  const auto [n, w, params, solverOfW] = readRatioInput(input, kForm, context, kWalls);
  if (n.fermions.layers != w.fermions.layers) {
    input.child("PrecAction/FermionAction/N5")
        .fail(fmt::format("both actions of a ratio have one N5, but the first has {}",
                          n.fermions.layers));
  }
  return onLinksOf(n, {twoFlavourRatio(operatorOf(n), params, operatorOf(w), solverOfW)});
}

template <Preconditioning kForm>
std::unique_ptr<Monomial> readRationalWalls(const XmlElement& input,
                                            const MonomialContext& context) {
  const XmlElement holder = input.child("Action");
  const ActionInput action = readQuarks(holder, kForm, context, kWalls);
  RationalParams params = readRationalParams(holder, action, context);
  params.subtractMean = SubtractMean::No;
  params.pseudofermions = input.child("num_pf").inRange(1, 1024);
  return onLinksOf(action, {rationalFlavours(operatorOf(action), params)});
}

}  // namespace

std::vector<MonomialKind> domainWallMonomialKinds() {
  using enum Preconditioning;
  constexpr std::int64_t kForce = kGaugeBytes;
  return {
      {"TWO_FLAVOR_UNPREC_FERM_MONOMIAL5D", "TwoFlavorExactUnprecWilsonTypeFermMonomial5D",
       readTwoWallFlavours<None>, kForce},
      {"TWO_FLAVOR_EOPREC_CONSTDET_FERM_MONOMIAL5D",
       "TwoFlavorExactEvenOddPrecWilsonTypeFermMonomial5D", readTwoWallFlavours<EvenOdd>, kForce},
      {"TWO_FLAVOR_UNPREC_RATIO_CONV_CONV_FERM_MONOMIAL5D",
       "TwoFlavorExactUnprecRatioConvConvWilsonTypeFermMonomial5D", readWallRatio<None>, kForce},
      {"TWO_FLAVOR_EOPREC_CONSTDET_RATIO_CONV_CONV_FERM_MONOMIAL5D",
       "TwoFlavorExactEvenOddPrecRatioConvConvWilsonTypeFermMonomial5D", readWallRatio<EvenOdd>,
       kForce},
      {"ONE_FLAVOR_UNPREC_FERM_RAT_MONOMIAL5D", "OneFlavorRatExactUnprecWilsonTypeFermMonomial5D",
       readRationalWalls<None>, kForce},
      {"ONE_FLAVOR_EOPREC_CONSTDET_FERM_RAT_MONOMIAL5D",
       "OneFlavorRatExactEvenOddPrecWilsonTypeFermMonomial5D", readRationalWalls<EvenOdd>, kForce},
  };
}

}  // namespace latjit::detail::chroma
