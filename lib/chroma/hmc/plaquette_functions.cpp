#include "hmc/plaquette_functions.h"

#include <fmt/format.h>
#include <latjit/gauge/observables.h>

namespace latjit::detail::chroma {
namespace {

constexpr int kHighestPower = 64;

/// By products, which have a derivative at 0 too.
template <class Field>
Field integerPower(const Field& base, int exponent) {
  if (exponent == 1) return base;
  const Field root = integerPower(base, exponent / 2);
  if (exponent % 2 == 0) return root * root;
  return root * root * base;
}

/// linear (1 - Re p) + weight Re base(p)^exponent
template <class Field>
PlaquetteFunction withPowerOf(Field (*base)(const LatticeComplex&), int exponent, double linear,
                              double weight) {
  return [=](const LatticeComplex& p) -> Expr<LatticeReal::Site> {
    return linear * (1.0 - real(p)) + weight * real(integerPower(base(p), exponent));
  };
}

LatticeReal adjointDeficit(const LatticeComplex& p) { return 1.0 - localNorm2(p); }
LatticeReal realDeficit(const LatticeComplex& p) { return 1.0 - real(p); }
LatticeComplex complexDeficit(const LatticeComplex& p) { return 1.0 - p; }

}  // namespace

PlaquetteFunction readAdjointAction(const XmlElement& action) {
  return withPowerOf(adjointDeficit, 1, action.get<double>("beta_F"), action.get<double>("beta_A"));
}

PlaquetteFunction readAdjointPowerAction(const XmlElement& action) {
  const int q = action.child("q").inRange(2, kHighestPower);
  if (q % 2 != 0) action.child("q").fail(fmt::format("expected an even power, found {}", q));
  return withPowerOf(adjointDeficit, q / 2, action.get<double>("beta"),
                     action.get<double>("gamma"));
}

PlaquetteFunction readPlaquettePowerAction(const XmlElement& action) {
  return withPowerOf(complexDeficit, action.child("q").inRange(1, kHighestPower),
                     action.get<double>("beta"), action.get<double>("gamma"));
}

PlaquetteFunction readConstrainedAction(const XmlElement& action) {
  return withPowerOf(realDeficit, action.child("q").inRange(1, kHighestPower),
                     action.get<double>("beta"), action.get<double>("gamma"));
}

PlaquetteFunction readSquaredPlaquetteAction(const XmlElement& action) {
  const auto linear = action.get<double>("beta_F");
  const auto quadratic = action.get<double>("beta_A");
  return [=](const LatticeComplex& p) -> Expr<LatticeReal::Site> {
    return -linear * real(p) - quadratic / 2 * real(p) * real(p);
  };
}

ActionDensity densityOf(const PlaquetteFunction& function, const GaugeBoundary& boundary) {
  return [=](const AnyGaugeField& u) {
    const Geometry geometry = geometryOf(u);
    checkBoundary(boundary, geometry.extents());
    std::optional<Expr<LatticeReal::Site>> total;
    for (const auto [mu, nu] : kPlanes) {
      const LatticeComplex p =
          1.0 / u.group().colours() *
          localInnerProduct(u[nu] * shift(u[mu], FORWARD, nu), u[mu] * shift(u[nu], FORWARD, mu));
      const int steps = mu == boundary.direction || nu == boundary.direction ? 1 : 0;
      Expr<LatticeReal::Site> term = function(p);
      if (const auto weight = loopWeight(boundary, geometry, steps, true)) term = *weight * term;
      total = total ? *total + term : term;
    }
    return *total;
  };
}

}  // namespace latjit::detail::chroma
