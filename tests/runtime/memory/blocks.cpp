// The pool's dealings with a device, shown with one whose memory can be counted and refused.
#include <doctest/doctest.h>
#include <latjit/error.h>
#include <latjit/options.h>

#include <cstdlib>
#include <cstring>
#include <deque>

#include "runtime/memory/pool.h"

namespace {

using namespace latjit;
using namespace latjit::detail;
using doctest::Contains;

constexpr std::size_t kKiB = 1024;

struct SmallGpu : Device {
  SmallGpu() { info_.gpu = true; }

  static void* take(std::size_t& room, std::size_t bytes) {
    if (bytes > room) return nullptr;
    room -= bytes;
    return std::malloc(bytes);
  }
  void give(std::size_t& room, void* memory, std::size_t bytes) {
    room += bytes;
    std::free(memory);
  }

  int workers() const override { return 1; }
  void* allocate(std::size_t bytes) override { return take(deviceRoom, bytes); }
  void release(void* memory, std::size_t bytes) override { give(deviceRoom, memory, bytes); }
  void* allocateHost(std::size_t bytes) override { return take(hostRoom, bytes); }
  void releaseHost(void* memory, std::size_t bytes) override { give(hostRoom, memory, bytes); }
  void* allocateShared(std::size_t /*bytes*/, SharedHandle& /*handle*/) override { return nullptr; }
  void* openShared(const SharedHandle& /*handle*/, std::size_t /*bytes*/) override {
    return nullptr;
  }
  void clear(void* memory, std::size_t bytes) override { std::memset(memory, 0, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void synchronize() override {}
  double time(const std::function<void()>& issue) override { return issue(), 0; }
  std::unique_ptr<Code> load(const std::string& /*binary*/, const std::string& /*label*/) override {
    return nullptr;
  }

  std::size_t deviceRoom = 64 * kKiB;
  std::size_t hostRoom = 1024 * kKiB;
};

struct Rig {
  ~Rig() { setOptions({}); }

  /// Each buffer is filled with its number.
  void add(std::size_t bytes) {
    Buffer& buffer = buffers.emplace_back(pool, bytes);
    pool.begin(bytes);
    std::memset(pool.use(buffer, Use::Overwrite), static_cast<int>(buffers.size()), bytes);
  }
  bool intact(std::size_t i) {
    const std::size_t bytes = buffers[i].bytes();
    return std::string(static_cast<const char*>(pool.readOnHost(buffers[i])), bytes) ==
           std::string(bytes, static_cast<char>(i + 1));
  }

  SmallGpu device;
  Pool pool{device};
  std::deque<Buffer> buffers;
};

TEST_CASE_FIXTURE(Rig, "a device with less room than it promised makes the pool spill") {
  for (std::size_t size = 1; size <= 64; size += 7) add(size * kKiB);
  for (std::size_t i = 0; i < buffers.size(); ++i) CHECK(intact(i));
}

TEST_CASE_FIXTURE(Rig, "small free blocks never stand in the way of a large one") {
  for (int i = 0; i < 64; ++i) add(kKiB);
  buffers.clear();
  device.hostRoom = 0;
  CHECK_NOTHROW(add(64 * kKiB));
}

TEST_CASE_FIXTURE(Rig, "running out names the largest fields, and loses none") {
  device.hostRoom = 0;
  for (const std::size_t size : {16, 16, 24}) add(size * kKiB);
  CHECK_THROWS_WITH(add(32 * kKiB), Contains("16 KiB more were wanted, with 56 KiB resident. The "
                                             "largest live fields: 1 of 24 KiB, 2 of 16 KiB"));
  device.hostRoom = 64 * kKiB;
  for (std::size_t i = 0; i < 3; ++i) CHECK(intact(i));
}

TEST_CASE_FIXTURE(Rig, "blocks above -maxpoolelement go back to the device") {
  setOptions({.maxPoolElementBytes = 8 * kKiB});
  pool.applyLimits();
  add(8 * kKiB);
  add(9 * kKiB);
  buffers.clear();
  CHECK(device.deviceRoom == 56 * kKiB);
}

TEST_CASE_FIXTURE(Rig, "sizes") {
  const auto poolBytes = [](const char* size) {
    const char* const words[] = {"program", "-qudadynamic", "-poolsize", size};
    initialize(4, words);
    return options().poolBytes;
  };
  for (const char* size : {"4.5g", "4.5", "4608M", "4.5GB", "4.5GiB", "4831838208"}) {
    CHECK(poolBytes(size) == 4831838208);
  }
  CHECK(poolBytes("0.5") == 1 << 29);
  for (const char* size : {"", "0", "-1g", "g", "4x", "4 g", "nan", "inf", "1e30", "4gg"}) {
    CHECK_THROWS_WITH(poolBytes(size), Contains("such as 4.5g"));
  }
}

}  // namespace
