// APE and HYP smearing. They share one kernel for each pair of directions and one for the
// projection.
#include <fmt/format.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/smearing.h>
#include <latjit/operation.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "../su2.h"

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
    Pending<Double> next;
    fuse([&] {
      x = where(localNorm2(x) == 0, zero,
                reunitarised(detail::sweepSubgroups(x, adj(w), std::identity())));
      next = later::innerProductReal(w, x);
    });
    const double before = std::exchange(overlap, toDouble(next.get()));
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

/// The links of one HYP step, each computed once.
class DecoratedLinks {
 public:
  DecoratedLinks(const AnyGaugeField& u, const HypParams& params) : u_(u), params_(params) {}

  /// The link along mu, smeared with the staples of `across`. A staple in the direction nu is made
  /// of links that are smeared in the rest of them.
  const AnyField& link(int mu, Directions across) {
    across[mu] = false;
    const int level = static_cast<int>(std::ranges::count(across, true));
    if (level == 0) return u_[mu];
    if (const auto known = known_.find({mu, across}); known != known_.end()) return known->second;

    const double alpha = std::array{params_.alpha3, params_.alpha2, params_.alpha1}[level - 1];
    AnyField w = (1 - alpha) * u_[mu];
    for (int nu = 0; nu < Nd; ++nu) {
      if (!across[nu]) continue;
      Directions rest = across;
      rest[nu] = false;
      const AnyField& along = link(mu, rest);
      addStaples(w, alpha / (2 * level), along, mu, link(nu, rest), nu);
    }
    AnyField& made = known_.emplace(std::pair{mu, across}, projected(w, u_[mu], params_.projection))
                         .first->second;
    imposeBoundary(made, mu, params_.boundary);
    return made;
  }

 private:
  const AnyGaugeField& u_;
  const HypParams& params_;
  std::map<std::pair<int, Directions>, AnyField> known_;
};

AnyGaugeField hypStep(const AnyGaugeField& u, const HypParams& params) {
  const Operation operation("HYP step");
  DecoratedLinks decorated(u, params);
  AnyGaugeField smeared = u;
  for (int mu = 0; mu < Nd; ++mu) {
    if (params.directions[mu]) smeared[mu] = decorated.link(mu, params.directions);
  }
  return smeared;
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
