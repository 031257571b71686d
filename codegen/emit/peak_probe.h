// A kernel of nothing but independent fused multiply-adds, for measuring a device's peak.
#pragma once

#include <cstdint>

#include "codegen/emit/generate.h"

namespace latjit::detail {

struct PeakProbeArguments {
  std::uint64_t result;  // room for one vector
  double factor;
};

/// `Source::flops` is for one GPU thread, or for one call on the CPU with vectors of `lanes`.
Source generatePeakProbe(Word word, int lanes, const Target& target);

}  // namespace latjit::detail
