#include "runtime/devices/pages.h"

#include <latjit/detail/threads.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

namespace latjit::detail {
namespace {

constexpr std::size_t kHugePageBytes = 2 << 20;
constexpr std::size_t kLargestSlabBlock = 4 * kHugePageBytes;
constexpr std::size_t kSlabBytes = 4 * kLargestSlabBlock;

std::size_t inWholePages(std::size_t bytes, std::size_t pageBytes) {
  return (bytes + pageBytes - 1) / pageBytes * pageBytes;
}

std::size_t mappedBytes(std::size_t bytes) {
  return bytes < kHugePageBytes ? bytes : inWholePages(bytes, kHugePageBytes);
}

}  // namespace

void* allocatePages(std::size_t bytes) {
  const std::size_t length = mappedBytes(bytes);
  const std::size_t slack = length >= kHugePageBytes ? kHugePageBytes : 0;
  void* const mapping =
      ::mmap(nullptr, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  if (slack == 0) return mapping;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % kHugePageBytes;
  char* const pages = static_cast<char*>(mapping) + lead;
  if (lead != 0) ::munmap(mapping, lead);
  ::munmap(pages + length, slack - lead);
  ::madvise(pages, length, MADV_HUGEPAGE);
  return pages;
}

void releasePages(void* memory, std::size_t bytes) { ::munmap(memory, mappedBytes(bytes)); }

void takePageFaults(void* memory, std::size_t bytes) {
  if (std::align(kHugePageBytes, kHugePageBytes, memory, bytes) == nullptr) return;
  const std::size_t pages = bytes / kHugePageBytes;
  ::madvise(memory, pages * kHugePageBytes, MADV_HUGEPAGE);
  forEachInThreads(pages, true, [&](std::size_t page) {
    std::memset(static_cast<char*>(memory) + page * kHugePageBytes, 0, kHugePageBytes);
  });
}

void* Slabs::take(std::size_t bytes) {
  if (bytes > kLargestSlabBlock) return allocatePages(bytes);
  bytes = inWholePages(bytes, ::sysconf(_SC_PAGESIZE));
  if (bytes > left_) {
    dropRest();
    next_ = static_cast<char*>(allocatePages(kSlabBytes));
    if (next_ == nullptr) return nullptr;
    left_ = kSlabBytes;
  }
  left_ -= bytes;
  return std::exchange(next_, next_ + bytes);
}

void Slabs::release(void* block, std::size_t bytes) {
  ::munmap(block, bytes > kLargestSlabBlock ? mappedBytes(bytes) : bytes);
}

void Slabs::dropRest() {
  if (left_ != 0) ::munmap(next_, std::exchange(left_, 0));
}

}  // namespace latjit::detail
