// Host work that may throw, spread over the CPU's threads.
#pragma once

#include <latjit/detail/threads.h>

#include <algorithm>
#include <cstdint>

namespace latjit::detail {

/// Calls `work(first, count)` on pieces that cover 0 to `total`, and rethrows one of its failures.
template <class Work>
void inThreads(std::uint64_t total, std::uint64_t piece, const Work& work) {
  forEachInThreads((total + piece - 1) / piece, true,
                   [&](std::uint64_t i) { work(i * piece, std::min(piece, total - i * piece)); });
}

}  // namespace latjit::detail
