// Ranks take chunks in turn. Every rank then adds all their sums, in the order of the chunks.
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/gluons/scattering.h>
#include <latjit/progress.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "sampler.h"

namespace latjit {
namespace {

using detail::gluons::Edges;
using detail::gluons::Tally;

constexpr int kMostGluons = 12;
constexpr std::int64_t kMostEvents = 1'000'000'000'000'000;
constexpr int kMostBins = 1000;
constexpr double kMostEnergy = 1e7;
constexpr double kMostEta = 10;
constexpr int kLeastChunkBits = 12;
constexpr int kMostChunkBits = 25;
/// A run that is long enough has at least 2^this chunks, for the ranks to share.
constexpr int kLeastShareBits = 4;
/// Of the cross section. There the density is that at the last knot.
constexpr double kMostShareAboveKnots = 1e-4;

void require(bool good, const char* what, double found, const std::string& wanted) {
  if (!good) throw Error(fmt::format("{} is {}: give {}", what, found, wanted));
}

void requireWithin(const char* what, double found, double least, double most) {
  require(found >= least && found <= most, what, found, fmt::format("{} to {}", least, most));
}

void requirePositive(const char* what, double found, double most) {
  require(found > 0 && found <= most, what, found, fmt::format("more than 0, up to {}", most));
}

double leastHt(const ScatteringParams& params) { return (params.gluons - 2) * params.cuts.leastPt; }

void checkNumbers(const ScatteringParams& params) {
  requireWithin("the number of gluons, with the two that come in,", params.gluons, 4, kMostGluons);
  requireWithin("the number of events", static_cast<double>(params.events), 2, kMostEvents);
  requirePositive("the energy in GeV", params.energy, kMostEnergy);
  requirePositive("the cut on p_T", params.cuts.leastPt, kMostEnergy);
  requirePositive("the cut on |eta|", params.cuts.mostEta, kMostEta);
  // More than two jets may be collinear, and there the cross section diverges.
  if (params.gluons > 4) requirePositive("the cut on R", params.cuts.leastSeparation, 3);
  requireWithin("the cut on R", params.cuts.leastSeparation, 0, 3);
  requireWithin("the scale in GeV", params.fixedScale, 0, kMostEnergy);
  requireWithin("the scale's factor of H_T", params.htScale, 0, kMostEnergy);
  requirePositive("alpha_s", params.coupling.value_or(1), 1);
  requireWithin("the number of bins", params.bins, 1, kMostBins);
  requireWithin("the logarithm of a chunk's size", params.chunkBits.value_or(kMostChunkBits),
                kLeastChunkBits, kMostChunkBits);
  if (leastHt(params) < params.energy) return;
  throw Error(fmt::format(
      "no event can pass the cuts: {} jets with p_T above {} GeV need more than the collider's {} "
      "GeV. Lower the cut, or raise the energy",
      params.gluons - 2, params.cuts.leastPt, params.energy));
}

void checkKnots(const ScatteringParams& params, const GluonDensity& density) {
  if (density.x.empty() || density.scales.empty()) throw Error("the gluon density has no knots");
  if (density.couplingScales.empty()) {
    throw Error("the gluon density comes without alpha_s: give a value for the coupling");
  }
  const double root = leastHt(params) / params.energy;
  const double leastX = root * std::max(root, std::exp(-params.cuts.mostEta));
  if (leastX < density.x.front()) {
    throw Error(fmt::format(
        "the cuts reach down to x = {:.3g}, and the density's grid starts at {:.3g}: raise the cut "
        "on p_T, lower that on |eta|, or use another grid",
        leastX, density.x.front()));
  }
  if (density.x.back() < 0.99) {
    throw Error(
        fmt::format("the density's grid ends at x = {}: use one that reaches 1", density.x.back()));
  }
  const double scale = params.fixedScale + params.htScale * leastHt(params);
  const double least = std::max(density.scales.front(), density.couplingScales.front());
  const double most = std::min(density.scales.back(), density.couplingScales.back());
  if (scale >= least && scale <= most) return;
  throw Error(fmt::format(
      "the scale {} {:g} GeV, and the grid covers {:g} to {:g} GeV: use another scale or grid",
      params.htScale > 0 ? "starts at" : "is", scale, least, most));
}

std::vector<double> edgesBetween(const char* what, double least, double most, int bins) {
  require(most > least && std::isfinite(most), what, most,
          fmt::format("more than {:g}, where it starts", least));
  std::vector<double> edges(bins + 1);
  for (int i = 0; i <= bins; ++i) edges[i] = std::lerp(least, most, 1.0 * i / bins);
  return edges;
}

Edges edgesFor(const ScatteringParams& params) {
  using std::numbers::pi;
  const int jets = params.gluons - 2;
  const double mostHt = std::min(params.energy, std::min(params.gluons, 8) * leastHt(params));
  // Two jets are back to back, and many crowd each other.
  const double nearest = jets == 2 ? pi : params.cuts.leastSeparation;
  const double farthest =
      jets == 2 ? std::hypot(pi, 2 * std::max(params.cuts.mostEta, 0.5)) : nearest + 10.0 / jets;
  return {edgesBetween("the end of the histogram of H_T", leastHt(params),
                       params.mostHt.value_or(mostHt), params.bins),
          edgesBetween("the end of the histogram of R_min", nearest,
                       params.mostSeparation.value_or(farthest), params.bins)};
}

void checkSums(const ScatteringParams& params, const Tally& tally) {
  if (tally.evaluated() == 0) {
    throw Error(fmt::format(
        "none of {} events passed the cuts p_T > {} GeV, |eta| < {} and R > {} on {} jets: loosen "
        "them, or take more events",
        params.events, params.cuts.leastPt, params.cuts.mostEta, params.cuts.leastSeparation,
        params.gluons - 2));
  }
  if (!std::isfinite(tally.sum(Tally::kSquare))) {
    throw Error(fmt::format("an event's weight is not finite: tighten the cuts{}",
                            params.singlePrecision ? ", or use double precision" : ""));
  }
  if (tally.sum(Tally::kSquare) == 0) {
    throw Error(fmt::format(
        "all {} events that passed the cuts have weight 0: the gluon density vanishes there, so "
        "lower the cut on p_T, or check the grid",
        tally.evaluated()));
  }
  const double share = std::abs(tally.sum(Tally::kAboveKnots) / tally.sum(Tally::kWeight));
  if (share <= kMostShareAboveKnots) return;
  throw Error(fmt::format(
      "{:.2g}% of the cross section lies at scales above the grid's: use a lower scale, or a grid "
      "that reaches further",
      100 * share));
}

}  // namespace

struct GluonScattering::State {
  ScatteringParams params;
  Edges edges;
  detail::gluons::Sampler sampler{};
};

GluonScattering::GluonScattering(const ScatteringParams& params, const GluonDensity& density) {
  checkNumbers(params);
  GluonDensity knots = density;
  if (params.coupling && !knots.scales.empty()) {
    knots.couplingScales = {knots.scales.front(), knots.scales.back()};
    knots.couplings.assign(2, *params.coupling);
  }
  checkKnots(params, knots);
  state_ = std::make_shared<State>(State{params, edgesFor(params)});

  const int eventBits = static_cast<int>(std::bit_width<std::uint64_t>(params.events)) - 1;
  state_->params.chunkBits = params.chunkBits.value_or(
      std::clamp(eventBits - kLeastShareBits, kLeastChunkBits, kMostChunkBits));
  Ranks::together(
      [&] { state_->sampler = detail::gluons::makeSampler(state_->params, knots, state_->edges); });
}

CrossSection GluonScattering::run() {
  const ScatteringParams& params = state_->params;
  const std::int64_t chunks = ((params.events - 1) >> params.chunkBits.value()) + 1;
  Tally tally(params.bins);
  Progress progress("gluon scattering", chunks);
  for (std::int64_t first = 0; first < chunks; first += Ranks::count()) {
    const std::int64_t chunk = first + Ranks::self();
    std::string mine;
    Ranks::together([&] { mine = chunk < chunks ? state_->sampler(chunk).bytes() : ""; });
    for (const std::string& sums : Ranks::gather(mine)) {
      if (!sums.empty()) tally.addBytes(sums);
    }
    if (!std::isfinite(tally.sum(Tally::kSquare))) break;
    progress.advance(std::min<std::int64_t>(Ranks::count(), chunks - first));
  }
  checkSums(params, tally);
  return tally.result(params.events, state_->edges);
}

}  // namespace latjit
