// The benchmarks that can be predicted. Their counts come from running the benchmark itself on a
// toy lattice, so a prediction and a measurement of one name mean the same.
#pragma once

#include <vector>

#include "../bench/bench.h"
#include "workload.h"

namespace latjit::cli {

struct Subject {
  const char* name;
  const char* unit;  // what the benchmark's `seconds` are for
  Extent extent = Extent::WholeCall;
  bool evenExtents = true;
  bool perVector = false;  // the time is divided among the right-hand sides
};

/// Throws unless the model knows the name, and the benchmark takes the options.
const Subject& checkedSubject(const BenchOptions& options);

/// The kernels that `latjit model main` stands for.
std::vector<BenchOptions> mainKernels(const std::string& lattice);

Workload countBenchmark(const BenchOptions& options);

/// Runs it on the ranks of this job, and returns its `seconds`.
double measureBenchmark(const BenchOptions& options, const Box& grid);

}  // namespace latjit::cli
