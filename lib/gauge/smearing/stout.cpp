#include <fmt/format.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/stout.h>
#include <latjit/operation.h>
#include <latjit/tape.h>

#include <cmath>

namespace latjit {
namespace {

/// One kernel for each direction.
AnyGaugeField stoutStep(const AnyGaugeField& u, const StoutParams& params) {
  const Operation operation("stout step");
  AnyGaugeField smeared = u;
  for (int mu = 0; mu < Nd; ++mu) {
    if (!params.directions[mu]) continue;
    fuse([&] {
      AnyExpr sum = stapleSum(u, mu, params.directions);
      if (Tape::recording()) sum = AnyField(sum);  // the derivative needs it again
      smeared[mu] = exponential(params.rho * tracelessAntiHermitian(sum * adj(u[mu]))) * u[mu];
    });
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
