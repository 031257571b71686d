#include <latjit/gauge/staples.h>

#include <optional>

namespace latjit {

ColorMatrixExpr staples(const LatticeColorMatrix& a, int mu, const LatticeColorMatrix& b, int nu) {
  const auto farSide = shift(b, FORWARD, mu);
  return b * shift(a, FORWARD, nu) * adj(farSide) + shift(adj(b) * a * farSide, BACKWARD, nu);
}

ColorMatrixExpr staples(const GaugeField& u, int mu, int nu, const GaugeBoundary& weights) {
  const bool temporal = mu == weights.direction || nu == weights.direction;
  const auto w = loopWeight(weights, u[mu].geometry(), temporal ? 1 : 0, true);
  if (!w) return staples(u[mu], mu, u[nu], nu);
  const auto farSide = shift(u[nu], FORWARD, mu);
  return *w * (u[nu] * shift(u[mu], FORWARD, nu) * adj(farSide)) +
         shift(*w * (adj(u[nu]) * u[mu] * farSide), BACKWARD, nu);
}

ColorMatrixExpr stapleSum(const GaugeField& u, int mu, const Directions& among,
                          const GaugeBoundary& weights) {
  std::optional<ColorMatrixExpr> total;
  for (int nu = 0; nu < Nd; ++nu) {
    if (nu == mu || !among[nu]) continue;
    const ColorMatrixExpr pair = staples(u, mu, nu, weights);
    total = total ? *total + pair : pair;
  }
  return total ? *total : 0 * u[mu];
}

}  // namespace latjit
