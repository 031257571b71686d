#include <fmt/format.h>
#include <latjit/detail/device_graph.h>
#include <latjit/gauge/gauge_fixing.h>
#include <latjit/gauge/observables.h>
#include <latjit/progress.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "../su2.h"

namespace latjit {
namespace {

void checkGaugeFixing(const Geometry& geometry, const GaugeFixParams& params) {
  if (std::ranges::count(params.directions, true) == 0) {
    throw Error("gauge fixing needs at least one direction");
  }
  for (int mu = 0; mu < Nd; ++mu) {
    if (!params.directions[mu] || geometry.extents()[mu] % 2 == 0) continue;
    throw Error(
        fmt::format("gauge fixing updates even and odd sites in turn, so direction {} needs "
                    "an even extent, not {}",
                    mu, geometry.extents()[mu]));
  }
  if (!(params.overRelaxation > 0 && params.overRelaxation < 2)) {
    throw Error(
        fmt::format("gauge fixing converges only for an over-relaxation parameter above 0 "
                    "and below 2, not {}",
                    params.overRelaxation));
  }
  if (!(params.accuracy >= 0) || params.maxIterations < 0) {
    throw Error(
        fmt::format("gauge fixing needs an accuracy and an iteration limit of 0 or more, "
                    "not {} and {}",
                    params.accuracy, params.maxIterations));
  }
}

/// K, such that the links at x add Re tr g(x) K(x) to the functional.
AnyExpr pullOfNeighbours(const AnyGaugeField& u, const AnyField& g, const Directions& directions) {
  std::optional<AnyExpr> total;
  for (int mu = 0; mu < Nd; ++mu) {
    if (!directions[mu]) continue;
    const AnyExpr pair = u[mu] * shift(adj(g), FORWARD, mu) + shift(adj(g * u[mu]), BACKWARD, mu);
    total = total ? *total + pair : pair;
  }
  return *total;
}

/// Scales the angle, taken in [0, pi].
detail::Quaternion raised(const detail::Quaternion& h, double power) {
  if (power == 1) return h;
  const auto sine = sqrt(imag(h.a) * imag(h.a) + localNorm2(h.b));
  const auto angle = power * atan2(sine, real(h.a));
  const auto hasAxis = sine > 0;
  const auto scale = where(hasAxis, sin(angle) / sine, 0);
  return {cmplx(where(hasAxis, cos(angle), real(h.a)), scale * imag(h.a)), scale * h.b};
}

/// Improves g on one parity. Every link has one end there, so `terms` adds up to the functional.
void relaxParity(const AnyGaugeField& u, AnyField& g, LatticeReal& terms, const Subset& sites,
                 const GaugeFixParams& params) {
  const auto step = [&](const detail::Quaternion& h) { return raised(h, params.overRelaxation); };
  AnyField k(g.type(), g.geometry(), sites);
  k = pullOfNeighbours(u, g, params.directions);
  g[sites] = reunitarised(detail::sweepSubgroups(g, k, step));
  terms[sites] = realTrace(g * k);
}

/// On the whole lattice, and then on each slice across a direction that is not fixed. No link of
/// the functional joins two such slices, so each converges at its own pace.
std::vector<double> functionalsOf(const LatticeReal& terms, const Directions& directions) {
  std::vector<double> functionals{toDouble(sum(terms))};
  if (!std::isfinite(functionals[0])) {
    throw Error("cannot fix the gauge of links that are not finite: check where they came from");
  }
  for (int mu = 0; mu < Nd; ++mu) {
    if (directions[mu]) continue;
    for (const Double& slice : sumMulti(terms, slicesAlong(mu, terms.geometry())))
      functionals.push_back(toDouble(slice));
  }
  return functionals;
}

}  // namespace

AnyGaugeField gaugeTransformed(const AnyGaugeField& u, const AnyField& g) {
  AnyGaugeField result = u.zeros();
  for (int mu = 0; mu < u.size(); ++mu) result[mu] = g * u[mu] * shift(adj(g), FORWARD, mu);
  return result;
}

AnyFixedGauge fixGauge(const AnyGaugeField& u, const GaugeFixParams& params) {
  const Geometry geometry = geometryOf(u);
  checkGaugeFixing(geometry, params);
  LatticeReal start(geometry), onEven(geometry), onOdd(geometry);
  for (int mu = 0; mu < Nd; ++mu) {
    if (params.directions[mu]) start += real(trace(u[mu]));
  }
  std::vector<double> functionals = functionalsOf(start, params.directions);

  AnyField g = u.group().unitField(geometry);
  Progress progress("gauge fixing, at the most", params.maxIterations);
  int iterations = 0;
  bool converged = false;
  double allowance = params.sliceAllowance;
  double change = 0;
  for (; !converged && iterations < params.maxIterations; ++iterations) {
    relaxParity(u, g, onEven, even, params);
    relaxParity(u, g, onOdd, odd, params);
    const auto before = std::exchange(functionals, functionalsOf(onOdd, params.directions));
    const auto changeOf = [&](std::size_t i) {
      return std::abs((functionals[i] - before[i]) / functionals[i]);
    };
    change = 0;
    for (std::size_t i = 0; i < before.size(); ++i) change = std::max(change, changeOf(i));
    converged =
        changeOf(0) <= params.accuracy && change <= std::exchange(allowance, 1) * params.accuracy;
    progress.advance();
  }
  if (!converged && params.mustConverge) {
    throw Error(
        fmt::format("gauge fixing has not reached the accuracy {} in {} iterations, the last "
                    "of which made a change of {:.2g}: allow more, or over-relax",
                    params.accuracy, iterations, change));
  }
  return {gaugeTransformed(u, g), g, iterations, converged};
}

AnyFixedGauge fixAxialGauge(const AnyGaugeField& u, int direction) {
  const Geometry geometry = geometryOf(u);
  detail::checkIndex("direction", direction, Nd);
  const detail::Undeferred undeferred;  // or the kernels would depend on the extent
  const LatticeInteger slice = latticeCoordinate(geometry, direction);
  const int lastSlice = geometry.extents()[direction] - 1;
  AnyField g = u.group().unitField(geometry);
  const auto cut = localNorm2(u[direction]) == 0;  // beyond such a link, g starts anew
  for (int t = 1; t <= lastSlice; ++t) {
    g = where(slice == t, shift(where(cut, 1, g * u[direction]), BACKWARD, direction), g);
  }
  AnyGaugeField links = gaugeTransformed(u, g);
  links[direction] = where(slice == lastSlice || cut, links[direction], 1);
  return {links, g};
}

}  // namespace latjit
