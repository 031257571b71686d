// What a program needs to loop over its own sites on the host: threads, memory and messages.
#pragma once

#include <latjit/qdp/names.h>

#include <cstddef>
#include <functional>

#define QDP_ALIGN8 __attribute__((aligned(8)))
#define QDP_ALIGN16 __attribute__((aligned(16)))

namespace QDP {
namespace detail {

void dispatch(int count, const std::function<void(int, int, int)>& part);
void sumOverRanks(void* words, latjit::detail::Word word, int count);

}  // namespace detail

int qdpNumThreads();

/// Each thread gets a range [first, end) of the `count` numbers, and its own number. The function
/// may use `elem`, `siteTable` and host values, but runs no statement.
template <class Arguments>
void dispatch_to_threads(int count, Arguments arguments,
                         void (*function)(int first, int end, int thread, Arguments*)) {
  detail::dispatch(
      count, [&](int first, int end, int thread) { function(first, end, thread, &arguments); });
}

namespace Allocator {

enum MemoryPoolHint { DEFAULT, FAST };

/// Host memory, aligned for any vector instruction.
struct theQDPAllocator {
  static theQDPAllocator Instance() { return {}; }
  static void* allocate(std::size_t bytes, MemoryPoolHint hint = DEFAULT);
  static void free(void* memory);
};

}  // namespace Allocator

namespace QDPInternal {

/// Every rank gets the sums of all ranks' numbers, added in the order of the ranks.
template <class W>
  requires(std::is_same_v<W, latjit::detail::WordOf<latjit::detail::kWordOf<W>>> && sizeof(W) > 1)
void globalSumArray(W* numbers, int count) {
  detail::sumOverRanks(numbers, latjit::detail::kWordOf<W>, count);
}
template <class T>
void globalSum(T& value) {
  if constexpr (latjit::HostValue<T>) {
    globalSumArray(value.words(), latjit::detail::typeOf<T>().words());
  } else {
    globalSumArray(&value, 1);
  }
}

/// From the first rank.
void broadcast(void* data, std::size_t bytes);
template <class T>
  requires std::is_trivially_copyable_v<T>
void broadcast(T& value) {
  broadcast(&value, sizeof value);
}

/// Between two ranks. The others take no part.
void sendToWait(const void* data, int rank, int bytes);
void recvFromWait(void* data, int rank, int bytes);

}  // namespace QDPInternal

namespace QDPUtil {

bool big_endian();
/// Reverses the bytes of each of `count` words.
void byte_swap(void* words, std::size_t wordBytes, std::size_t count);

}  // namespace QDPUtil
}  // namespace QDP

#ifdef LATJIT_AS_QDPXX
#include <latjit/ranks.h>

inline void QMP_barrier() { latjit::Ranks::barrier(); }
#endif
