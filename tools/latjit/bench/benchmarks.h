// The benchmarks. Each runs on the default geometry, and reports `error` against a reference.
#pragma once

#include "bench.h"
#include "report.h"

namespace latjit::cli {

/// Bytes a second, read and written, of the faster of a kernel and the device's own copy, on fields
/// far larger than any cache.
double measureCopyRate();

/// For operators between parities.
void requireEvenExtents(const BenchOptions& options);

void benchCopy(const BenchOptions& options, Report& report);
void benchTransfer(const BenchOptions& options, Report& report);
void benchDslash(const BenchOptions& options, Report& report);
void benchHalo(const BenchOptions& options, Report& report);
void benchCg(const BenchOptions& options, Report& report);
void benchBicgstab(const BenchOptions& options, Report& report);
void benchNesting(const BenchOptions& options, Report& report);
void benchStatement(const BenchOptions& options, Report& report);

}  // namespace latjit::cli
