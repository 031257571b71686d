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
/// once against the clock, between `start` and `end`; and once under the profiler.
struct JobTimer {
  std::function<void()> start = [] {};
  std::function<void()> end = [] {};

  /// Returns the seconds, and adds those, the job's roof and each operation's to the report.
  double measure(const std::function<void()>& job, Report& report) const;
};

}  // namespace latjit::cli
