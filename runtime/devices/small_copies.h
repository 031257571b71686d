// Brings a few words from a GPU to the host by a kernel, since a turn of the copy engine between
// two kernels holds the queue up for twice as long.
//
// Each word travels with its copy's number in one 8-byte store to pinned memory, so it shows by
// itself that it has come.
#pragma once

#include <vector>

#include "runtime/devices/device.h"

namespace latjit::detail {

class SmallCopies {
 public:
  static constexpr std::size_t kMostWords = 256;
  static constexpr std::size_t kBoxes = 64;
  static constexpr std::size_t kPinnedBytes = kBoxes * kMostWords * sizeof(std::uint64_t);

  /// PTX, which the driver compiles, so it needs neither a compiler nor the cache.
  static std::string kernelSource();

  SmallCopies(std::unique_ptr<Code> kernel, void* pinned);

  /// The function says whether the bytes are in `to` by now. It is empty, and nothing is started,
  /// if they are too many or too many other such functions are alive.
  std::function<bool()> start(void* to, const void* from, std::size_t bytes);

 private:
  std::unique_ptr<Code> kernel_;
  std::vector<std::uint64_t*> freeBoxes_;
  std::uint32_t copies_ = 0;
};

}  // namespace latjit::detail
