#include <fmt/format.h>
#include <latjit/gauge/hex.h>
#include <latjit/gauge/observables.h>
#include <latjit/operation.h>
#include <latjit/tape.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace latjit {
namespace {

/// The links of one level, by their direction and the directions of the staples that they hold.
using HexLevel = std::map<std::pair<int, Directions>, LatticeColorMatrix>;

/// A staple in the direction nu is made of links that hold the others of `across`.
LatticeColorMatrix hexLink(const LatticeColorMatrix& thin, const HexLevel& below, int mu,
                           const Directions& across, double rho) {
  std::optional<ColorMatrixExpr> sum;
  for (int nu = 0; nu < Nd; ++nu) {
    if (!across[nu]) continue;
    Directions rest = across;
    rest[nu] = false;
    const ColorMatrixExpr pair = staples(below.at({mu, rest}), mu, below.at({nu, rest}), nu);
    sum = sum ? *sum + pair : pair;
  }
  // As a field, so that all links share the kernel of the exponential.
  const LatticeColorMatrix total = *sum;
  return exponential(rho * tracelessAntiHermitian(total * adj(thin))) * thin;
}

GaugeField hexStep(const GaugeField& u, const HexParams& params) {
  const Operation operation("HEX step");
  HexLevel level;
  for (int mu = 0; mu < Nd; ++mu) level[{mu, {}}] = u[mu];
  for (const auto& [count, alpha] :
       {std::pair{1, params.alpha3}, {2, params.alpha2}, {3, params.alpha1}}) {
    HexLevel next;
    for (int bits = 0; bits < 1 << Nd; ++bits) {
      const Directions across{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0};
      if (std::ranges::count(across, true) != count) continue;
      for (int mu = 0; mu < Nd; ++mu) {
        if (across[mu]) continue;
        next[{mu, across}] = hexLink(u[mu], level, mu, across, alpha / (2 * count));
        imposeBoundary(next[{mu, across}], mu, params.boundary);
      }
    }
    level = std::move(next);
  }
  GaugeField smeared = u;
  for (const auto& [key, link] : level) smeared[key.first] = link;
  return smeared;
}

}  // namespace

GaugeField hexSmear(const GaugeField& u, const HexParams& params) {
  geometryOf(u);
  if (params.steps < 0 || !std::isfinite(params.alpha1 + params.alpha2 + params.alpha3)) {
    throw Error(
        fmt::format("HEX smearing needs finite alphas and 0 or more steps, not {}, {}, {} and {}",
                    params.alpha1, params.alpha2, params.alpha3, params.steps));
  }
  GaugeField smeared = withFrozenLinks(u, params.boundary);
  // A step has 28 links, so a tape keeps those of one step at a time.
  for (int step = 1; step < params.steps; ++step)
    checkpoint([&] { smeared = hexStep(smeared, params); });
  return params.steps == 0 ? smeared : hexStep(smeared, params);
}

}  // namespace latjit
