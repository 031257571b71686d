// Whole jobs, held against the least time that their operations could take.
#pragma once

#include <latjit/dsl.h>

#include "../benchmarks.h"

namespace latjit::cli {

/// After this many heat bath updates from unit links.
GaugeField quenchedField(double beta, int updates);

/// Runs the job from the same random state: until the tuner is done, but for at most 20 s; then
/// once against the clock, between `start` and `end`; and once under the profiler.
struct JobTimer {
  std::function<void()> start = [] {};
  std::function<void()> end = [] {};

  /// Returns the seconds, and adds those, the job's roof and each operation's to the report.
  double measure(const std::function<void()>& job, Report& report) const;
};

}  // namespace latjit::cli
