#include "fit.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "../../model/prediction.h"

namespace latjit::cli {
namespace {

constexpr double kLeastCacheBytes = 1e6;
constexpr double kSteepestFalloff = 4;

double predicted(const Sample& sample, const MachineFile& machine) {
  return machine.launchLatency +
         costOfWork(sample.kernel, sample.sites, sample.workingSet, machine).seconds;
}

/// A sample counts for less the more of its time is the launch's.
double misfitOf(const MachineFile& machine, const std::vector<Sample>& samples) {
  double sum = 0;
  for (const Sample& sample : samples) {
    const double weight = sample.seconds / (sample.seconds + 2 * machine.launchLatency);
    sum += std::pow(weight * std::log(predicted(sample, machine) / sample.seconds), 2);
  }
  return sum;
}

double rateOf(const Sample& sample) { return sample.sites * sample.kernel.bytes / sample.seconds; }

const Sample& largestOf(const std::vector<Sample>& samples, bool stencil) {
  return *std::ranges::max_element(samples, {}, [&](const Sample& sample) {
    return (sample.kernel.reloads > 0) == stencil ? sample.workingSet : 0;
  });
}

struct Unknown {
  double* value;
  double least;
  double most;
};

/// Without its bound, streams that are shorter than a launch would let the cache have any rate.
std::array<Unknown, 7> unknownsOf(MachineFile& m, double mostCacheBytes) {
  return {{{&m.memoryRate, m.stencilRate, m.cacheRate},
           {&m.stencilRate, 0, m.memoryRate},
           {&m.cacheBytes, kLeastCacheBytes, mostCacheBytes},
           {&m.cacheRate, m.memoryRate, std::max(m.memoryRate, m.reloadRate)},
           {&m.cacheFalloff, 1, kSteepestFalloff},
           {&m.arithmetic[0].overlap, 0, 1},
           {&m.arithmetic[1].overlap, 0, 1}}};
}

/// Changes one unknown at a time, by ever smaller factors, for as long as that helps.
void descend(MachineFile& machine, const std::vector<Sample>& samples, double mostCacheBytes) {
  double misfit = misfitOf(machine, samples);
  const auto improves = [&](std::size_t index, double factor) {
    constexpr double kLeastGain = 1e-6;
    const auto [value, least, most] = unknownsOf(machine, mostCacheBytes)[index];
    const double before = *value;
    *value = std::max(least, std::min(most, before * factor));
    const double trial = misfitOf(machine, samples);
    if (!(trial < misfit - kLeastGain)) {
      *value = before;
      return false;
    }
    misfit = trial;
    return true;
  };
  for (const double factor : {1.3, 1.1, 1.03, 1.01}) {
    for (bool moved = true; moved;) {
      moved = false;
      for (std::size_t index = 0; index < unknownsOf(machine, mostCacheBytes).size(); ++index)
        moved |= improves(index, factor) || improves(index, 1 / factor);
    }
  }
}

}  // namespace

void fitMemory(MachineFile& machine, const std::vector<Sample>& samples) {
  const Sample& largest = largestOf(samples, false);
  MachineFile start = machine;
  start.memoryRate = rateOf(largest);
  start.stencilRate = std::min(start.memoryRate, rateOf(largestOf(samples, true)));
  start.cacheRate = std::max(start.memoryRate, start.reloadRate);
  start.cacheFalloff = 2;
  start.cacheBytes = 0;
  for (Arithmetic& arithmetic : start.arithmetic) arithmetic.overlap = 0.5;
  machine = start;
  // The misfit has a minimum for each level of the cache, so every size gets a descent of its own.
  const double mostCacheBytes = largest.workingSet / 2;
  for (int size = 0; std::ldexp(kLeastCacheBytes, size) < mostCacheBytes; ++size) {
    MachineFile trial = start;
    trial.cacheBytes = std::ldexp(kLeastCacheBytes, size);
    descend(trial, samples, mostCacheBytes);
    if (misfitOf(trial, samples) < misfitOf(machine, samples)) machine = trial;
  }
}

void fitConversions(MachineFile& machine, const Sample& sample) {
  constexpr double kStep = 1.01;
  machine.conversionRate = 0;
  if (kStep * predicted(sample, machine) >= sample.seconds) return;
  machine.conversionRate = sample.sites * sample.kernel.conversions / sample.seconds;
  while (predicted(sample, machine) > sample.seconds) machine.conversionRate *= kStep;
}

}  // namespace latjit::cli
