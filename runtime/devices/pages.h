// Host memory straight from the system, in huge pages where it can be: a stencil's many streams
// miss the TLB otherwise.
#pragma once

#include <cstddef>

namespace latjit::detail {

/// Zeroed pages, or null.
void* allocatePages(std::size_t bytes);
void releasePages(void* memory, std::size_t bytes);

/// Touches new memory on all threads. It may overwrite any of it.
void takePageFaults(void* memory, std::size_t bytes);

/// Pages for blocks of any size. Small blocks lie side by side on huge pages, and each is unmapped
/// by itself, so none keeps another's memory.
class Slabs {
 public:
  Slabs() = default;
  Slabs(const Slabs&) = delete;
  Slabs& operator=(const Slabs&) = delete;
  ~Slabs() { dropRest(); }

  /// Null if there is no memory.
  void* take(std::size_t bytes);
  static void release(void* block, std::size_t bytes);

 private:
  void dropRest();

  char* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace latjit::detail
