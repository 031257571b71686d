#include "cycle.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace latjit::detail {
namespace {

/// In low precision: the iterations that may pass before the residual halves, and how far it may
/// rise.
constexpr int kPatience = 1000;
constexpr double kMostGrowth = 1e6;
/// Updates in a row that may find the true residual at twice the recursive one.
constexpr int kMostLostUpdates = 3;
/// The share of the residual that an update may correct without harm to the recursion.
constexpr double kWantedGap = 0.03;
constexpr double kLeastStride = 0.03;

}  // namespace

Cycle::Step Cycle::stop(Outcome why) {
  outcome = why;
  history.emplace_back(iterations, latest_);
  return Step::Stop;
}

Cycle::Step Cycle::next(double residual) {
  if (residual < 0) return stop(Outcome::BrokeDown);
  latest_ = residual;
  if (!std::isfinite(residual)) return stop(mayStall ? Outcome::Stalled : Outcome::BrokeDown);
  if (onResidual) onResidual(residual);
  if (reaches(residual)) return stop(Outcome::Reached);
  if (iterations >= mostIterations) return stop(Outcome::OutOfIterations);
  if (std::has_single_bit(static_cast<unsigned>(iterations)))
    history.emplace_back(iterations, residual);
  if (residual < best_ / 2) {
    best_ = residual;
    bestIteration_ = iterations;
  }
  if (mayStall && (iterations - bestIteration_ > kPatience || residual > kMostGrowth * best_))
    return stop(Outcome::Stalled);
  largest_ = std::max(largest_, residual);
  // An update just before the end would be wasted on the true residual that follows.
  const double drop = stride_ * delta;
  return residual < drop * largest_ && residual * std::sqrt(delta) > aim ? Step::Update
                                                                         : Step::Iterate;
}

void Cycle::update(double residual, double gap) {
  ++updates;
  // The gap is a fixed share of the largest residual since the last update.
  const double drop = gap / largest_ / kWantedGap;
  if (adapts && gap > 0) stride_ = std::clamp(drop / delta, kLeastStride, 1.0);
  lostTrack_ = residual <= 2 * latest_ ? 0 : lostTrack_ + 1;
  largest_ = latest_ = residual;
  if (reaches(residual)) stop(Outcome::Reached);
  if (!std::isfinite(residual) || lostTrack_ > kMostLostUpdates) stop(Outcome::Stalled);
}

}  // namespace latjit::detail
