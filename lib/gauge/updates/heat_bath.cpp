// A sweep takes the even links and then the odd, direction by direction. The staples of a link are
// summed once a sweep and serve all its subgroups.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <latjit/detail/device_graph.h>
#include <latjit/gauge/heat_bath.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/staples.h>
#include <latjit/operation.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <vector>

#include "../su2.h"

namespace latjit {
namespace {

using detail::Quaternion;

void checkHeatBath(const AnyGaugeField& u, const HeatBathParams& params) {
  const std::vector<int> extents = geometryOf(u).extents();
  if (std::ranges::any_of(extents, [](int extent) { return extent % 2 != 0; })) {
    throw Error(
        fmt::format("the heat bath updates even and odd sites in turn, so it needs even "
                    "extents, not {}",
                    fmt::join(extents, "x")));
  }
  if (!std::isfinite(params.beta) || !std::isfinite(params.xi) || params.xi <= 0) {
    throw Error(fmt::format("the heat bath needs a finite beta and a positive xi, not {} and {}",
                            params.beta, params.xi));
  }
  for (const auto& row : params.planes) {
    if (std::ranges::all_of(row, [](double c) { return std::isfinite(c); })) continue;
    throw Error(fmt::format("the heat bath needs finite couplings, not {}", fmt::join(row, " ")));
  }
  detail::checkIndex("time direction", params.timeDirection, Nd);
  if (params.overRelaxations < 0) {
    throw Error(fmt::format("the heat bath needs 0 or more over-relaxation sweeps, not {}",
                            params.overRelaxations));
  }
}

/// K, such that the action is -Re tr(U_mu K) / N and terms without this link.
AnyExpr surroundings(const AnyGaugeField& u, int mu, const HeatBathParams& params) {
  std::optional<AnyExpr> total;
  for (int nu = 0; nu < Nd; ++nu) {
    if (nu == mu) continue;
    const bool temporal = mu == params.timeDirection || nu == params.timeDirection;
    const double coupling = (temporal ? params.beta * params.xi : params.beta / params.xi) +
                            params.planes[std::min(mu, nu)][std::max(mu, nu)];
    const AnyExpr pair = coupling * staples(u, mu, nu, params.boundary);
    total = total ? *total + pair : pair;
  }
  return adj(*total);
}

/// Chroma follows each field with a number that it never uses.
void drawAsChroma(LatticeReal& field, const Subset& sites) {
  random(field, sites);
  Real unused;
  random(unused);
}

/// Draws SU(2) elements a with the weight exp(w a0), on one parity, by Creutz's rejection method.
///
/// Chroma repeats trials until the last site has accepted. Here they run in fused blocks,
/// each site notes the first that it accepts, and the generator is then set back to where Chroma
/// would have stopped.
class Su2Sampler {
 public:
  Su2Sampler(const Geometry& geometry, const Subset& sites, int maxTrials)
      : sites_(sites),
        lastTrial_(maxTrials > 0 ? maxTrials : kNever - 1),
        w_(geometry, sites),
        floor_(geometry, sites),
        a0_(geometry, sites),
        x_(geometry, sites),
        y_(geometry, sites),
        acceptedIn_(geometry, sites) {}

  void setWeight(const detail::RealExpr& w) {
    w_ = w;
    floor_ = exp(-2 * w_);
    acceptedIn_ = kNever;
  }

  /// Chooses a0.
  void runTrials() {
    std::vector<Seed> stateAfter;
    int needed = kNever;
    while (std::ssize(stateAfter) < std::min(needed, lastTrial_)) {
      if (std::ssize(stateAfter) >= kHopelessTrials) {
        throw Error(fmt::format("the heat bath has refused a link {} times: use a smaller beta",
                                kHopelessTrials));
      }
      fuse([&] {
        for (int i = 0; i < kTrialsInBlock; ++i) {
          trial(static_cast<int>(stateAfter.size()) + 1);
          RNG::savern(stateAfter.emplace_back());
        }
      });
      needed = toInt(globalMax(acceptedIn_, sites_));
    }
    RNG::setrn(stateAfter[std::min(needed, lastTrial_) - 1]);
  }

  /// Chooses the direction of the other three components, and gives a h; 1 where no trial
  /// succeeded.
  Quaternion drawTimes(const Quaternion& h) {
    drawAsChroma(x_, sites_);
    drawAsChroma(y_, sites_);
    const auto cosine = 1 - 2 * x_;
    const auto azimuth = 2 * std::numbers::pi * y_;
    const auto radius = sqrt(1 - a0_ * a0_);
    const auto planar = radius * sqrt(1 - cosine * cosine);
    const Quaternion product =
        Quaternion{cmplx(a0_, radius * cosine), planar * cmplx(sin(azimuth), cos(azimuth))} * h;
    const auto accepted = acceptedIn_ <= lastTrial_;
    return {where(accepted, product.a, 1), where(accepted, product.b, 0)};
  }

 private:
  static constexpr int kNever = std::numeric_limits<int>::max();
  static constexpr int kTrialsInBlock = 10;
  static constexpr int kHopelessTrials = 100000;
  static constexpr double kFlatBelow = 1e-8;  // a smaller w would cancel in the logarithm

  /// A NaN is accepted, so that it reaches the links and is reported.
  void trial(int number) {
    drawAsChroma(x_, sites_);
    drawAsChroma(y_, sites_);
    const auto proposal = where(w_ < kFlatBelow, 2 * x_ - 1, 1 + log(x_ + (1 - x_) * floor_) / w_);
    const auto open = acceptedIn_ > number;
    a0_ = where(open, proposal, a0_);
    acceptedIn_ = where(open && !(y_ * y_ >= 1 - a0_ * a0_), number, acceptedIn_);
  }

  Subset sites_;
  int lastTrial_;
  LatticeReal w_;
  LatticeReal floor_;  // exp(-2 w)
  LatticeReal a0_;
  LatticeReal x_;
  LatticeReal y_;
  LatticeInteger acceptedIn_;
};

void heatParity(AnyGaugeField& u, const Subset& sites, const HeatBathParams& params) {
  const Geometry geometry = geometryOf(u);
  Su2Sampler sampler(geometry, sites, params.maxTrials);
  const GaugeGroup group = u.group();
  const auto subgroups = std::ssize(group.subgroups());
  AnyField k(group.linkType(), geometry, sites);
  for (int mu = 0; mu < Nd; ++mu) {
    const AnyExpr w = u[mu] * k;
    const auto prepare = [&](int subgroup) {
      sampler.setWeight(detail::quaternionPart(w, subgroup).length() / group.colours());
    };
    fuse([&] {
      k = surroundings(u, mu, params);
      prepare(0);
    });
    for (int subgroup = 0; subgroup < subgroups; ++subgroup) {
      sampler.runTrials();
      fuse([&] {
        const Quaternion step = sampler.drawTimes(detail::maximiser(w, subgroup));
        u[mu][sites] = detail::embedded(step, subgroup, group) * u[mu];
        if (subgroup + 1 < subgroups) prepare(subgroup + 1);
      });
    }
    reunitariseFreeLinks(u[mu], mu, params.boundary);
  }
}

}  // namespace

void overRelax(AnyGaugeField& u, const HeatBathParams& params) {
  checkHeatBath(u, params);
  for (int mu = 0; mu < Nd; ++mu) imposeBoundary(u[mu], mu, params.boundary);
  const auto reflection = [](const Quaternion& h) { return h * h; };
  for (const Subset& sites : {even, odd}) {
    for (int mu = 0; mu < Nd; ++mu) {
      u[mu][sites] = detail::sweepSubgroups(u[mu], surroundings(u, mu, params), reflection);
      imposeBoundary(u[mu], mu, params.boundary);
    }
  }
}

void heatBathUpdate(AnyGaugeField& u, const HeatBathParams& params) {
  const Operation operation("heat bath");
  const detail::Undeferred undeferred;  // or the kernels would depend on the number of sweeps
  checkHeatBath(u, params);
  for (int mu = 0; mu < Nd; ++mu) imposeBoundary(u[mu], mu, params.boundary);
  for (int sweep = 0; sweep < params.overRelaxations; ++sweep) overRelax(u, params);
  for (const Subset& sites : {even, odd}) heatParity(u, sites, params);
}

}  // namespace latjit
