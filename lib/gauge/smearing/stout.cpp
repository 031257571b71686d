#include <fmt/format.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/stout.h>
#include <latjit/operation.h>
#include <latjit/tape.h>

#include <cmath>
#include <map>

namespace latjit {
namespace {

/// One kernel for each direction. A tape keeps only the staples. They come before the checkpoints,
/// so that all their derivatives are added to a link at once.
AnyGaugeField stoutStep(const AnyGaugeField& u, const StoutParams& params) {
  const Operation operation("stout step");
  std::map<int, AnyExpr> sums;
  for (int mu = 0; mu < Nd; ++mu) {
    if (!params.directions[mu]) continue;
    const AnyExpr sum = stapleSum(u, mu, params.directions);
    sums.emplace(mu, Tape::recording() ? AnyExpr(AnyField(sum)) : sum);
  }
  AnyGaugeField smeared = u;
  for (const auto& entry : sums) {
    const int mu = entry.first;
    const auto exponent = params.rho * tracelessAntiHermitian(entry.second * adj(u[mu]));
    fuse([&] { checkpoint([&] { smeared[mu] = exponential(exponent) * u[mu]; }); });
    imposeBoundary(smeared[mu], mu, params.boundary);
  }
  return smeared;
}

}  // namespace

AnyGaugeField stoutSmear(const AnyGaugeField& u, const StoutParams& params) {
  geometryOf(u);
  if (params.steps < 0 || !std::isfinite(params.rho)) {
    throw Error(fmt::format("stout smearing needs a finite rho and 0 or more steps, not {} and {}",
                            params.rho, params.steps));
  }
  AnyGaugeField smeared = withFrozenLinks(u, params.boundary);
  for (int step = 0; step < params.steps; ++step) smeared = stoutStep(smeared, params);
  return smeared;
}

}  // namespace latjit
