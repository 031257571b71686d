#include <latjit/gauge/staples.h>

#include <optional>

namespace latjit {

AnyExpr staples(const AnyGaugeField& u, int mu, int nu, const GaugeBoundary& weights) {
  const bool temporal = mu == weights.direction || nu == weights.direction;
  const auto w = loopWeight(weights, u[mu].geometry(), temporal ? 1 : 0, true);
  if (!w) return staples(u[mu], mu, u[nu], nu);
  const auto farSide = shift(u[nu], FORWARD, mu);
  return *w * (u[nu] * shift(u[mu], FORWARD, nu) * adj(farSide)) +
         shift(*w * (adj(u[nu]) * u[mu] * farSide), BACKWARD, nu);
}

AnyExpr stapleSum(const AnyGaugeField& u, int mu, const Directions& among,
                  const GaugeBoundary& weights) {
  std::optional<AnyExpr> total;
  for (int nu = 0; nu < Nd; ++nu) {
    if (nu == mu || !among[nu]) continue;
    const AnyExpr pair = staples(u, mu, nu, weights);
    total = total ? *total + pair : pair;
  }
  return total ? *total : 0 * u[mu];
}

}  // namespace latjit
