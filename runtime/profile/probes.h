// Measures what a device can do at best, below the DSL and outside the kernel cache.
#pragma once

#include <latjit/backend.h>
#include <latjit/detail/site_type.h>

#include <cstddef>
#include <optional>

namespace latjit::detail {

/// Flops a second in independent fused multiply-adds; nothing if there is no compiler to make them.
std::optional<double> measurePeakFlops(Backend backend, Word word);

/// Bytes a second, counting reads and writes, of the device's own copy of this many bytes.
double measureCopyRate(Backend backend, std::size_t bytes);

/// Between pinned host memory and the device.
struct TransferRates {
  double toDevice;  // bytes a second
  double toHost;
  double bothWays;  // the sum, with the two running at once
  double latency;   // seconds to fetch 8 bytes and wait for them
};

TransferRates measureTransfers(Backend backend, std::size_t bytes);

}  // namespace latjit::detail
