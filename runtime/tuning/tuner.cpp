#include "runtime/tuning/tuner.h"

#include <latjit/ranks.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace latjit::detail {
namespace {

template <class T>
bool contains(const std::vector<T>& items, const T& item) {
  return std::ranges::find(items, item) != items.end();
}

}  // namespace

const cache::Folder& tuningFolder() {
  static const auto* const folder =
      new cache::Folder(cache::folderFromEnvironment("QUDA_RESOURCE_PATH", cache::Holding::Data));
  return *folder;
}

Tuner::Tuner(const cache::Folder& folder, Subject subject, std::vector<TuningAxis> axes,
             bool measuring)
    : folder_(folder), subject_(std::move(subject)) {
  const auto hasChoice = [](const TuningAxis& axis) { return axis.values.size() > 1; };
  cache::TuningRecord stored;
  if (std::ranges::any_of(axes, hasChoice)) {
    stored = loadTuning(folder, subject_.kernel, subject_.situation).value_or(stored);
  }
  record_.formula = subject_.formula;
  record_.trials = stored.trials;
  for (TuningAxis& axis : axes) {
    // A stored value that is not on offer here may be illegal here, so it is measured again.
    const int value = stored.best[axis.name];
    const bool settled = contains(stored.settled, axis.name) && contains(axis.values, value);
    record_.best[axis.name] = settled ? value : axis.values[0];
    if (settled) record_.settled.push_back(axis.name);
    if (!measuring || !hasChoice(axis)) continue;
    if (axis.hotBytes == 0) cheap_.push_back(axis);
    if (!settled) axes_.push_back(std::move(axis));
  }
  startAxis();
}

void Tuner::startAxis() {
  current_ = record_.best;
  trial_ = 0;
  if (finished()) return;
  fastest_.assign(axes_[axis_].values.size(), std::numeric_limits<double>::infinity());
}

std::vector<cache::Parameters> Tuner::candidates() const {
  std::vector<cache::Parameters> all;
  for (const int value : axes_[axis_].values) all.emplace_back(current_)[axes_[axis_].name] = value;
  return all;
}

void Tuner::report(double bytes, double seconds) {
  const bool timed = wantsTime();
  traffic_ += bytes;
  if (!timed) return;
  const TuningAxis& axis = axes_[axis_];
  double& fastest = fastest_[trial_ % axis.values.size()];
  fastest = std::min(fastest, seconds);
  const std::size_t trials = subject_.rounds * axis.values.size();
  ++trial_;
  while (trial_ < trials && hopeless(trial_)) ++trial_;
  if (trial_ < trials) {
    current_[axis.name] = axis.values[trial_ % axis.values.size()];
  } else {
    settleAxis();
    ++axis_;
    startAxis();
  }
}

bool Tuner::hopeless(std::size_t trial) const {
  constexpr std::size_t kRoundsForAll = 2;
  constexpr double kMostBehind = 1.2;
  return trial >= kRoundsForAll * fastest_.size() &&
         fastest_[trial % fastest_.size()] > kMostBehind * std::ranges::min(fastest_);
}

/// Another binary has its own best settings. The present ones are their defaults.
void Tuner::reopenCheapAxes() {
  for (TuningAxis axis : cheap_) {
    if (std::erase(record_.settled, axis.name) == 0) continue;
    std::iter_swap(axis.values.begin(), std::ranges::find(axis.values, record_.best[axis.name]));
    axes_.push_back(std::move(axis));
  }
}

void Tuner::settleAxis() {
  const TuningAxis axis = axes_[axis_];
  const auto winner = std::ranges::min_element(fastest_);
  if (*winner < (1 - subject_.margin) * fastest_[0]) {
    record_.best[axis.name] = axis.values[winner - fastest_.begin()];
    if (axis.hotBytes != 0) reopenCheapAxes();
  }
  // Values that could not be tried, for want of a compiler, leave the question open for a later
  // run.
  if (!std::ranges::all_of(fastest_, [](double seconds) { return std::isfinite(seconds); })) return;
  for (std::size_t i = 0; i < axis.values.size(); ++i) {
    current_[axis.name] = axis.values[i];
    record_.trials.push_back({current_, fastest_[i]});
  }
  record_.settled.push_back(axis.name);
  if (Ranks::primary()) storeTuning(folder_, subject_.kernel, subject_.situation, record_);
}

}  // namespace latjit::detail
