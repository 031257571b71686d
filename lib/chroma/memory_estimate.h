// What --check says of a job's memory.
#pragma once

#include <latjit/dsl.h>
#include <latjit/gauge/group.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace latjit::detail::chroma {

/// Sizes in double precision and for three colours.
inline constexpr std::int64_t kColourMatrixBytes = sizeof(ColorMatrix);
inline constexpr std::int64_t kGaugeBytes = 4 * kColourMatrixBytes;
inline constexpr std::int64_t kPropagatorBytes = sizeof(Propagator);

/// Of one step of a job at its peak, in bytes for a site and for three colours.
struct MemoryUse {
  std::int64_t objects = 0;  // known exactly
  std::int64_t work = 0;
  std::int64_t optional = 0;  // taken if there is room, to solve more columns at once
  /// The most that one kernel sends across a cut, both ways, for a site of the face. The default
  /// covers loops of links, and the hop of a few quark fields.
  std::int64_t face = 10 * kColourMatrixBytes;
};

/// Each with the start of its line in the report.
using MemorySteps = std::vector<std::pair<std::string, MemoryUse>>;

/// The memory of each step, of the peak, and of each rank if there are several. `program` is what
/// is held beside the steps.
std::string memoryReport(const MemorySteps& steps, const MemoryUse& program,
                         const GaugeGroup& group);

}  // namespace latjit::detail::chroma
