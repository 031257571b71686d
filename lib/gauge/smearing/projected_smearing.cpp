// APE and HYP smearing. They share one kernel for each pair of directions and one for the
// projection.
#include <fmt/format.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/smearing.h>
#include <latjit/operation.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "../su2.h"

#include "hypercubic.h"

namespace latjit {
namespace {

void checkSmearing(const AnyGaugeField& u, int steps, const ProjectionParams& projection) {
  geometryOf(u);
  if (steps < 0) throw Error(fmt::format("smearing needs 0 or more steps, not {}", steps));
  if (projection.maxSweeps < 1 || !(projection.accuracy >= 0)) {
    throw Error(
        fmt::format("the projection onto the group needs 1 or more sweeps and an accuracy of 0 or "
                    "more, not {} and {}",
                    projection.maxSweeps, projection.accuracy));
  }
}

AnyField projected(const AnyField& w, const AnyField& start, const ProjectionParams& params) {
  AnyField x = start;
  double overlap = toDouble(innerProductReal(w, x));
  for (int sweep = 0; sweep < params.maxSweeps; ++sweep) {
    x = where(localNorm2(x) == 0, zero,
              reunitarised(detail::sweepSubgroups(x, adj(w), std::identity())));
    const double before = std::exchange(overlap, toDouble(innerProductReal(w, x)));
    if (!std::isfinite(overlap)) {
      throw Error("the smeared links are not finite: check the links and the smearing's weights");
    }
    if (std::abs(overlap - before) <= params.accuracy * std::abs(before)) break;
  }
  return x;
}

void addStaples(AnyField& total, double weight, const AnyField& a, int mu, const AnyField& b,
                int nu) {
  total += weight * staples(a, mu, b, nu);
}

AnyGaugeField apeStep(const AnyGaugeField& u, const ApeParams& params) {
  const Operation operation("APE step");
  AnyGaugeField smeared = u;
  for (int mu = 0; mu < Nd; ++mu) {
    if (!params.directions[mu]) continue;
    AnyField w = params.linkWeight * u[mu];
    for (int nu = 0; nu < Nd; ++nu) {
      if (nu != mu && params.directions[nu]) addStaples(w, 1, u[mu], mu, u[nu], nu);
    }
    smeared[mu] = projected(w, u[mu], params.projection);
    imposeBoundary(smeared[mu], mu, params.boundary);
  }
  return smeared;
}

AnyGaugeField hypStep(const AnyGaugeField& u, const HypParams& params) {
  const Operation operation("HYP step");
  const auto decorate = [&](int mu, const std::vector<detail::StapleSides>& sides) {
    const int level = static_cast<int>(sides.size());
    const double alpha = std::array{params.alpha3, params.alpha2, params.alpha1}[level - 1];
    AnyField w = (1 - alpha) * u[mu];
    for (const auto& [along, across, nu] : sides)
      addStaples(w, alpha / (2 * level), along, mu, across, nu);
    return projected(w, u[mu], params.projection);
  };
  return detail::hypercubicStep(u, params.directions, params.boundary, decorate);
}

}  // namespace

AnyGaugeField apeSmear(const AnyGaugeField& u, const ApeParams& params) {
  checkSmearing(u, params.steps, params.projection);
  AnyGaugeField smeared = withFrozenLinks(u, params.boundary);
  for (int step = 0; step < params.steps; ++step) smeared = apeStep(smeared, params);
  return smeared;
}

AnyGaugeField hypSmear(const AnyGaugeField& u, const HypParams& params) {
  checkSmearing(u, params.steps, params.projection);
  if (const auto count = std::ranges::count(params.directions, true); count < Nd - 1) {
    throw Error(fmt::format("HYP smearing needs three or four directions, not {}", count));
  }
  AnyGaugeField smeared = withFrozenLinks(u, params.boundary);
  for (int step = 0; step < params.steps; ++step) smeared = hypStep(smeared, params);
  return smeared;
}

}  // namespace latjit
