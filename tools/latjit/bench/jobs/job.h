// Whole jobs, held against the least time that their operations could take.
#pragma once

#include <latjit/fermion/wilson.h>

#include "../benchmarks.h"

namespace latjit::cli {

/// After this many heat bath updates from unit links.
GaugeField quenchedField(double beta, int updates);

/// Those of --gauge, or else a quenched field at beta = 6.
GaugeField lightQuarkField(const BenchOptions& options);
/// The clover quark of --kappa for such a field, where the critical kappa is about 0.1352.
WilsonParams lightQuark(const BenchOptions& options);

/// Runs the job from the same random state: until the tuner is done, but for at most 20 s; then
/// three times against the clock, each after `start`; and after `end` once under the profiler.
struct JobTimer {
  std::function<void()> start = [] {};
  std::function<void()> end = [] {};

  /// Reports the median, the job's roof and each operation's. Returns the last timed run's seconds.
  double measure(const std::function<void()>& job, Report& report) const;
};

}  // namespace latjit::cli
