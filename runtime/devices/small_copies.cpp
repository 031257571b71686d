#include "runtime/devices/small_copies.h"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

#include "codegen/emit/emit.h"

namespace latjit::detail {
namespace {

struct SmallCopy {
  std::uint64_t* box;
  const void* from;
  std::uint32_t words;
  std::uint32_t number;  // never 0
};

}  // namespace

std::string SmallCopies::kernelSource() {
  return fmt::format(R"(.version 6.3
.target sm_60
.address_size 64
.visible .entry {name}(.param .align 8 .b8 copy[{bytes}]) {{
  .reg .b32 thread, words, number, word;
  .reg .b64 box, from, letter;
  .reg .pred idle;
  mov.u32 thread, %tid.x;
  ld.param.u32 words, [copy + {words}];
  setp.ge.u32 idle, thread, words;
  @idle ret;
  ld.param.u64 box, [copy + {box}];
  ld.param.u64 from, [copy + {from}];
  ld.param.u32 number, [copy + {number}];
  mad.wide.u32 from, thread, 4, from;
  mad.wide.u32 box, thread, 8, box;
  ld.global.u32 word, [from];
  mov.b64 letter, {{word, number}};
  st.volatile.global.u64 [box], letter;
}}
)",
                     fmt::arg("name", kKernelName), fmt::arg("bytes", sizeof(SmallCopy)),
                     fmt::arg("box", offsetof(SmallCopy, box)),
                     fmt::arg("from", offsetof(SmallCopy, from)),
                     fmt::arg("words", offsetof(SmallCopy, words)),
                     fmt::arg("number", offsetof(SmallCopy, number)));
}

SmallCopies::SmallCopies(std::unique_ptr<Code> kernel, void* pinned) : kernel_(std::move(kernel)) {
  for (std::size_t box = 0; box < kBoxes; ++box)
    freeBoxes_.push_back(static_cast<std::uint64_t*>(pinned) + box * kMostWords);
}

std::function<bool()> SmallCopies::start(void* to, const void* from, std::size_t bytes) {
  const auto words = static_cast<std::uint32_t>(bytes / 4);
  if (bytes == 0 || bytes % 4 != 0 || bytes > 4 * kMostWords || freeBoxes_.empty()) return {};
  const SmallCopy copy{freeBoxes_.back(), from, words, ++copies_ | 1U << 31};
  freeBoxes_.pop_back();
  // A copy that nobody awaits may still write to its box, but before the next and with its own
  // number.
  const std::shared_ptr<std::uint64_t> box(
      copy.box, [this](std::uint64_t* free) { freeBoxes_.push_back(free); });
  std::fill_n(copy.box, words, 0);
  const int warps = (static_cast<int>(words) + kWarpSites - 1) / kWarpSites;
  kernel_->launch(&copy, {.groups = warps, .blockSize = warps * kWarpSites});
  return [copy, box, to] {
    for (std::size_t i = 0; i < copy.words; ++i) {
      const std::uint64_t letter = std::atomic_ref(box.get()[i]).load(std::memory_order_acquire);
      if (letter >> 32 != copy.number) return false;
      const auto word = static_cast<std::uint32_t>(letter);
      std::memcpy(static_cast<char*>(to) + 4 * i, &word, 4);
    }
    return true;
  };
}

}  // namespace latjit::detail
