#include <latjit/detail/threads.h>
#include <latjit/qdp/host_loops.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

namespace QDP {
namespace {

constexpr std::align_val_t kAlignment{64};
/// Waking a thread costs as much as work on about so many sites.
constexpr int kFewestForThread = 64;

template <class W>
void addUp(void* words, int count) {
  const std::size_t bytes = sizeof(W) * count;
  std::vector<W> sums(count), part(count);
  for (const std::string& theirs : latjit::Ranks::gather({static_cast<char*>(words), bytes})) {
    theirs.copy(reinterpret_cast<char*>(part.data()), bytes);
    std::ranges::transform(sums, part, sums.begin(), std::plus());
  }
  std::ranges::copy(sums, static_cast<W*>(words));
}

}  // namespace

int qdpNumThreads() { return latjit::detail::hostThreads(); }

void detail::dispatch(int count, const std::function<void(int, int, int)>& part) {
  // The threads cannot run statements that wait, while this one waits for them.
  latjit::synchronize();
  const int threads = qdpNumThreads();
  const auto start = [&](int thread) {
    return static_cast<int>(std::int64_t{count} * thread / threads);
  };
  latjit::detail::forEachInThreads(threads, count >= kFewestForThread * threads, [&](int thread) {
    part(start(thread), start(thread + 1), thread);
  });
}

void detail::sumOverRanks(void* words, latjit::detail::Word word, int count) {
  using enum latjit::detail::Word;
  if (word == F64) return addUp<double>(words, count);
  if (word == F32) return addUp<float>(words, count);
  if (word == I64) return addUp<std::int64_t>(words, count);
  addUp<int>(words, count);
}

void* Allocator::theQDPAllocator::allocate(std::size_t bytes, MemoryPoolHint /*hint*/) {
  return ::operator new(bytes, kAlignment);
}

void Allocator::theQDPAllocator::free(void* memory) { ::operator delete(memory, kAlignment); }

void QDPInternal::broadcast(void* data, std::size_t bytes) {
  latjit::Ranks::broadcast(data, bytes);
}

void QDPInternal::sendToWait(const void* data, int rank, int bytes) {
  latjit::Ranks::send(data, bytes, rank);
}

void QDPInternal::recvFromWait(void* data, int rank, int bytes) {
  latjit::Ranks::receive(data, bytes, rank);
}

bool QDPUtil::big_endian() { return std::endian::native == std::endian::big; }

void QDPUtil::byte_swap(void* words, std::size_t wordBytes, std::size_t count) {
  for (auto* word = static_cast<char*>(words); count-- > 0; word += wordBytes)
    std::reverse(word, word + wordBytes);
}

}  // namespace QDP
