// Work on any number of vectors with few kernels.
#pragma once

#include <latjit/dsl/any_field.h>
#include <latjit/dsl/fuse.h>

#include <functional>

namespace latjit::detail {

/// Vectors in one kernel of inner products or of a linear combination.
inline constexpr int kTerms = 4;

/// Calls `run(first, end)` on runs of kTerms and then on single ones, so that two kernels serve.
inline void inRuns(int count, const std::function<void(int, int)>& run) {
  for (int i = 0, length = 0; i < count; i += length) {
    length = i + kTerms <= count ? kTerms : 1;
    fuse([&] { run(i, i + length); });
  }
}

inline void subtractTerms(AnyField& target, int count, const std::function<AnyExpr(int)>& term) {
  inRuns(count, [&](int first, int end) {
    AnyExpr rest = target;
    for (int i = first; i < end; ++i) rest = rest - term(i);
    target = rest;
  });
}

}  // namespace latjit::detail
