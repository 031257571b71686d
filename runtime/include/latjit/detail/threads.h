// Host work spread over the CPU's threads. The caller works too, and never waits for a thread that
// has not started, so a busy machine costs little more than one thread's time. OpenMP's settings
// give the number of threads and their binding. It may be used on any thread, and after a fork.
#pragma once

#include <cstddef>
#include <functional>

namespace latjit::detail {

int hostThreads();

using RangeWork = std::function<void(std::size_t begin, std::size_t end, int worker)>;

/// Calls `work` on pieces that cover 0 to `count`, and rethrows one of its failures. Each worker
/// has the same share of the range at every call, in `pieces` pieces; one that has finished takes
/// those that others have not begun. Calls that run at once have different values of `worker`.
void shareOut(std::size_t count, int workers, int pieces, const RangeWork& work);

/// Calls `use(i)` for each i below `count`, on all threads if that is `worthwhile`.
template <class Index, class Use>
void forEachInThreads(Index count, bool worthwhile, const Use& use) {
  constexpr int kPieces = 8;
  shareOut(count, worthwhile && count > 1 ? hostThreads() : 1, kPieces,
           [&](std::size_t begin, std::size_t end, int /*worker*/) {
             for (std::size_t i = begin; i < end; ++i) use(static_cast<Index>(i));
           });
}

}  // namespace latjit::detail
