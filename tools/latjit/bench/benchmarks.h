// The benchmarks. Each runs on the default geometry, and reports `error` against a reference.
#pragma once

#include <latjit/solver/storage.h>

#include "bench.h"
#include "report.h"

namespace latjit::cli {

/// Bytes a second, read and written, of the faster of a kernel and the device's own copy, on fields
/// far larger than any cache.
double measureCopyRate();

/// The size of one such field: 1 GiB on a GPU and 256 MiB on the CPU, if the pool has room.
std::size_t probeBytes();

/// What --precision names.
Precision precisionOf(const BenchOptions& options);

/// For operators between parities.
void requireEvenExtents(const BenchOptions& options);

/// Defining one at namespace scope adds it to `latjit bench`.
struct Benchmark {
  enum Options {
    kDoubleOnly,
    kBatches,  // double only, with any number of right-hand sides
    kDoubleOrSingle,
    kWholeJob,          // likewise, and it can save a profile
    kAnyStorage,        // half precision, compressed links and several right-hand sides too
    kStaggeredStorage,  // the same, with the packings of U(3) links
  };
  using Run = void (*)(const BenchOptions&, Report&);
  Benchmark(const char* name, Run run, Options options, const char* summary) noexcept;

  const char* name;
  Run run;
  Options options;
  const char* summary;
  const Benchmark* next;
};

/// Throws unless there is one of that name that takes those options.
const Benchmark& checkedBenchmark(const BenchOptions& options);

}  // namespace latjit::cli
