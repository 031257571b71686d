// Sums that do not depend on the order of their terms, and maxima: the kernel's half and the
// host's.
//
// A double is cut into 26-bit integer slices at fixed binary positions, the bins. Slices are added
// as integers, bin by bin. Only the four bins from that of the largest term downwards make the
// result, so it has at least 78 bits of the largest term, and a group of lanes may drop what lies
// below its own four. A term that is not finite makes the sum NaN.
//
// An accumulator is 64-bit words, zero at first: the highest bin seen (for a maximum, the ordered
// bits of the value), and then the bins.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "codegen/lowering/site_walk.h"

namespace latjit::detail {

inline constexpr int kAccumulatorWords = 88;
inline constexpr int kAccumulatorBytes = 8 * kAccumulatorWords;

/// Emits code that adds the double `term` of each lane where `active` holds.
void emitSum(SiteWalk& walk, ir::Value accumulator, ir::Value term, ir::Value active);
/// Likewise for the maximum. NaN is the largest value.
void emitMax(SiteWalk& walk, ir::Value accumulator, ir::Value term, ir::Value active);

/// Sums in a register that do not depend on the order of their terms either, given a bound on the
/// sum of the terms' sizes. They are kept beside a large offset, so that each addition rounds its
/// term to the same multiple of at most 2^-50 bound, and does nothing else.
struct RoundedSum {
  static ir::Value offset(ir::Value bound);
  static ir::Value add(ir::Value offsetSum, ir::Value term);
};

inline constexpr int kGpuTableCopies = 4;

/// The copies of one accumulator, in a kernel with one lane.
struct AccumulatorCopies {
  ir::Value first;
  ir::Value count;
  ir::Value stride;  // in bytes

  /// Emits code for their sum, which is within one unit in the last place of the host's.
  ir::Value total(SiteWalk& walk) const;
  void clear(SiteWalk& walk) const;
};

/// What counts of an accumulator. Those of any two sets of terms merge into that of their union.
struct PartialResult {
  explicit PartialResult(Action action, const std::int64_t* accumulator);

  void merge(const PartialResult& other);
  double value(Action action) const;
  /// Makes a cleared accumulator hold this sum.
  void store(std::int64_t* accumulator) const;

  std::uint64_t top;
  std::array<std::int64_t, 4> bins{};  // lowest first
};

}  // namespace latjit::detail
