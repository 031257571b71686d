#include <fmt/format.h>
#include <latjit/gauge/flow.h>
#include <latjit/gauge/observables.h>
#include <latjit/operation.h>
#include <latjit/progress.h>

#include <cmath>

namespace latjit {
namespace {

/// X <- force e Z(W) + memory X, then W <- exp(move X) W.
struct FlowStage {
  double force;
  double memory;
  double move;
  bool dragsOtherLinks;
};

constexpr std::array<FlowStage, 3> kFlowStages{
    {{1, 0, 0.25, false}, {8.0 / 9, -17.0 / 36, 1, true}, {0.75, -1, 1, true}}};

/// The derivative of the action with cG = 1, divided by the weight of the slice that has the link.
AnyExpr flowStaples(const AnyGaugeField& w, int mu, const FlowParams& params) {
  if (!params.boundary.open()) return stapleSum(w, mu, params.directions);
  const GaugeBoundary treeLevel = openBoundary(1, params.boundary.direction);
  AnyExpr sum = stapleSum(w, mu, params.directions, treeLevel);
  if (mu == treeLevel.direction) return sum;
  return sum / *loopWeight(treeLevel, w[mu].geometry(), 0, true);
}

/// One kernel for each direction, which all stages share.
AnyGaugeField flowStage(const AnyGaugeField& w, AnyGaugeField& x, const FlowStage& stage,
                        const FlowParams& params) {
  const Operation operation("flow stage");
  const double force = stage.force * params.time / params.steps;
  AnyGaugeField next = w;
  for (int mu = 0; mu < Nd; ++mu) {
    if (!params.directions[mu] && !params.dragOtherLinks) continue;
    const double move = params.directions[mu] || stage.dragsOtherLinks ? stage.move : 0;
    const auto loops = flowStaples(w, mu, params) * adj(w[mu]);
    x[mu] = force * tracelessAntiHermitian(loops) + stage.memory * x[mu];
    next[mu] = exponential(move * x[mu]) * w[mu];
    imposeBoundary(next[mu], mu, params.boundary);
  }
  return next;
}

FlowPoint flowPoint(double time, const AnyGaugeField& w, const GaugeBoundary& boundary) {
  const FlowPoint point{time, cloverObservables(w, boundary)};
  if (!std::isfinite(point.observables.energy)) {
    throw Error(
        fmt::format("the links are not finite at flow time {}: check where they came from", time));
  }
  return point;
}

}  // namespace

AnyFlowedField wilsonFlow(const AnyGaugeField& u, const FlowParams& params) {
  if (params.steps < 1 || !std::isfinite(params.time) || params.time < 0) {
    throw Error(
        fmt::format("the Wilson flow needs a time of 0 or more and 1 or more steps, not {} "
                    "and {}",
                    params.time, params.steps));
  }
  AnyFlowedField flowed{withFrozenLinks(u, params.boundary), {}};
  flowed.history.push_back(flowPoint(0, flowed.links, params.boundary));
  AnyGaugeField x = u.zeros();
  Progress progress("Wilson flow", params.steps);
  for (int step = 1; step <= params.steps; ++step) {
    for (const FlowStage& stage : kFlowStages)
      flowed.links = flowStage(flowed.links, x, stage, params);
    flowed.history.push_back(
        flowPoint(step * (params.time / params.steps), flowed.links, params.boundary));
    progress.advance();
  }
  return flowed;
}

}  // namespace latjit
