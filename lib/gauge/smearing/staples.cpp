#include <latjit/gauge/staples.h>

#include <optional>

namespace latjit {

ColorMatrixExpr staples(const LatticeColorMatrix& a, int mu, const LatticeColorMatrix& b, int nu) {
  const auto farSide = shift(b, FORWARD, mu);
  return b * shift(a, FORWARD, nu) * adj(farSide) + shift(adj(b) * a * farSide, BACKWARD, nu);
}

ColorMatrixExpr stapleSum(const GaugeField& u, int mu, const Directions& among) {
  std::optional<ColorMatrixExpr> total;
  for (int nu = 0; nu < Nd; ++nu) {
    if (nu == mu || !among[nu]) continue;
    const ColorMatrixExpr pair = staples(u[mu], mu, u[nu], nu);
    total = total ? *total + pair : pair;
  }
  return total ? *total : 0 * u[mu];
}

}  // namespace latjit
