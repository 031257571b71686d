// The staples of a link, as formulas.
#pragma once

#include <latjit/gauge/boundary.h>
#include <latjit/gauge/su3.h>

#include <array>

namespace latjit {

/// A choice among the directions x, y, z, t.
using Directions = std::array<bool, Nd>;

inline constexpr Directions kAllDirections{true, true, true, true};

/// All but one; all four if `direction` is none of 0 to 3.
constexpr Directions directionsOtherThan(int direction) {
  return {direction != 0, direction != 1, direction != 2, direction != 3};
}

/// C_mu,nu = B(x) A(x+nu) B(x+mu)^dagger + B(x-nu)^dagger A(x-nu) B(x-nu+mu), for links A along mu
/// and B along nu.
template <LatticeValue A, LatticeValue B>
auto staples(const A& a, int mu, const B& b, int nu) {
  const auto farSide = shift(b, FORWARD, mu);
  return b * shift(a, FORWARD, nu) * adj(farSide) + shift(adj(b) * a * farSide, BACKWARD, nu);
}

/// C_mu,nu of one field, with the weights that the boundary gives its two plaquettes.
AnyExpr staples(const AnyGaugeField& u, int mu, int nu, const GaugeBoundary& weights);

/// The sum of C_mu,nu over the chosen nu other than mu.
AnyExpr stapleSum(const AnyGaugeField& u, int mu, const Directions& among = kAllDirections,
                  const GaugeBoundary& weights = {});

template <int N>
auto stapleSum(const GaugeFieldN<N>& u, int mu, const Directions& among = kAllDirections,
               const GaugeBoundary& weights = {}) {
  return formulaOf<LatticeColorMatrixN<N>>(
      stapleSum(AnyGaugeField::namesOf(u), mu, among, weights));
}

}  // namespace latjit
