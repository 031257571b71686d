#include <fmt/format.h>
#include <latjit/gauge/hex.h>
#include <latjit/gauge/observables.h>
#include <latjit/operation.h>
#include <latjit/tape.h>

#include <cmath>

#include "hypercubic.h"

namespace latjit {
namespace {

AnyGaugeField hexStep(const AnyGaugeField& u, const HexParams& params) {
  const Operation operation("HEX step");
  const auto decorate = [&](int mu, const std::vector<detail::StapleSides>& sides) -> AnyField {
    const int level = static_cast<int>(sides.size());
    const double rho =
        std::array{params.alpha3, params.alpha2, params.alpha1}[level - 1] / (2 * level);
    const auto pair = [&](int k) {
      return staples(sides[k].along, mu, sides[k].across, sides[k].nu);
    };
    AnyExpr sum = pair(0);
    for (int k = 1; k < level; ++k) sum = sum + pair(k);
    const AnyField total = sum;  // so that all links share the kernel of the exponential
    return exponential(rho * tracelessAntiHermitian(total * adj(u[mu]))) * u[mu];
  };
  return detail::hypercubicStep(u, kAllDirections, params.boundary, decorate);
}

}  // namespace

AnyGaugeField hexSmear(const AnyGaugeField& u, const HexParams& params) {
  geometryOf(u);
  if (params.steps < 0 || !std::isfinite(params.alpha1 + params.alpha2 + params.alpha3)) {
    throw Error(
        fmt::format("HEX smearing needs finite alphas and 0 or more steps, not {}, {}, {} and {}",
                    params.alpha1, params.alpha2, params.alpha3, params.steps));
  }
  AnyGaugeField smeared = withFrozenLinks(u, params.boundary);
  // A step has 28 links, so a tape keeps those of one step at a time.
  for (int step = 1; step < params.steps; ++step)
    checkpoint([&] { smeared = hexStep(smeared, params); });
  return params.steps == 0 ? smeared : hexStep(smeared, params);
}

}  // namespace latjit
