// Memory for one message at a time, of any size. Graphs and persistent requests keep its addresses,
// so a block that proves too small stays too. Each is at least twice the last.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <utility>

namespace latjit::detail {

/// The size of the block that is made for so many bytes.
inline std::size_t messageRoom(std::size_t bytes) {
  constexpr std::size_t kLeast = 1 << 20;
  return std::bit_ceil(std::max(bytes, kLeast));
}

class GrowingBlock {
 public:
  explicit GrowingBlock(std::function<char*(std::size_t)> allocate)
      : allocate_(std::move(allocate)) {}

  char* withRoomFor(std::size_t bytes) {
    if (block_ == nullptr || bytes > bytes_) {
      block_ = allocate_(messageRoom(bytes));
      bytes_ = messageRoom(bytes);
    }
    return block_;
  }

 private:
  std::function<char*(std::size_t)> allocate_;
  char* block_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace latjit::detail
