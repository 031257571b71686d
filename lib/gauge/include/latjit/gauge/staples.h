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
ColorMatrixExpr staples(const LatticeColorMatrix& a, int mu, const LatticeColorMatrix& b, int nu);

/// C_mu,nu of one field, with the weights that the boundary gives its two plaquettes.
ColorMatrixExpr staples(const GaugeField& u, int mu, int nu, const GaugeBoundary& weights);

/// The sum of C_mu,nu over the chosen nu other than mu.
ColorMatrixExpr stapleSum(const GaugeField& u, int mu, const Directions& among = kAllDirections,
                          const GaugeBoundary& weights = {});

}  // namespace latjit
