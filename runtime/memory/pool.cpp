#include "runtime/memory/pool.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/options.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "runtime/profile/profile.h"

namespace latjit::detail {
namespace {

/// The driver needs room for kernels and their stacks.
std::size_t defaultCapacity(const DeviceInfo& device, int sharers, std::size_t aside) {
  if (device.freeBytes == 0) return SIZE_MAX;
  const std::size_t share = std::max(device.freeBytes / sharers, aside) - aside;
  return share - std::min(share / 8, std::size_t{1} << 30);
}

}  // namespace

std::string formatBytes(std::size_t bytes) {
  auto amount = static_cast<double>(bytes);
  for (const char* unit : {"bytes", "KiB", "MiB", "GiB"}) {
    if (amount < 1024) return fmt::format("{:.4g} {}", amount, unit);
    amount /= 1024;
  }
  return fmt::format("{:.4g} TiB", amount);
}

std::optional<std::size_t> parseBytes(std::string_view text) {
  double bytes = -1;
  std::string unit(std::from_chars(text.begin(), text.end(), bytes).ptr, text.end());
  for (char& c : unit) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool named = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (named && bytes >= 0 && bytes < 0x1p62) return static_cast<std::size_t>(bytes);
    bytes *= 1024;
  }
  return std::nullopt;
}

void FreeBlocks::put(void* block, std::size_t bytes) {
  blocks_[bytes].push_back(block);
  bytes_ += bytes;
}

void* FreeBlocks::take(std::size_t bytes) {
  const auto sized = blocks_.find(bytes);
  if (sized == blocks_.end() || sized->second.empty()) return nullptr;
  void* const block = sized->second.back();
  sized->second.pop_back();
  bytes_ -= bytes;
  return block;
}

std::pair<std::size_t, void*> FreeBlocks::takeLargest() {
  while (blocks_.rbegin()->second.empty()) blocks_.erase(blocks_.rbegin()->first);
  const std::size_t bytes = blocks_.rbegin()->first;
  return {bytes, take(bytes)};
}

Buffer::Buffer(Pool& pool, std::size_t bytes)
    : pool_(pool), bytes_(bytes), place_(pool.buffers_.insert(pool.buffers_.end(), this)) {
  pool.liveBytes_ += bytes;
  counters().workingSet =
      std::max(counters().workingSet, static_cast<std::int64_t>(pool.liveBytes_));
}

Buffer::~Buffer() {
  pool_.dropDeviceCopy(*this);
  pool_.dropHostCopy(*this);
  pool_.buffers_.erase(place_);
  pool_.liveBytes_ -= bytes_;
}

Pool::Pool(Device& device) : device_(device) { applyLimits(); }

Pool::~Pool() {
  while (freeOnDevice_.bytes() != 0) releaseFreeBlock();
  while (freeOnHost_.bytes() != 0) releaseFreeHostBlock();
}

void Pool::releaseFreeBlock() {
  const auto [bytes, block] = freeOnDevice_.takeLargest();
  device_.release(block, bytes);
}

void Pool::releaseFreeHostBlock() {
  const auto [bytes, block] = freeOnHost_.takeLargest();
  device_.releaseHost(block, bytes);
}

void Pool::applyLimits() {
  const auto orNoLimit = [](std::size_t bytes) { return bytes != 0 ? bytes : SIZE_MAX; };
  capacity_ = std::min(orNoLimit(options().poolBytes),
                       defaultCapacity(device_.info(), sharers_, asideBytes_));
  largestKept_ = orNoLimit(options().maxPoolElementBytes);
  begin(0);
  while (residentBytes_ + freeOnDevice_.bytes() > capacity_) makeRoom();
}

void Pool::shareWith(int ranks) {
  sharers_ = ranks;
  applyLimits();
}

char* Pool::setAside(std::size_t bytes, const std::function<void*()>& allocate) {
  begin(0);
  void* block = nullptr;
  while ((block = allocate()) == nullptr) {
    if (!makeRoom()) failForRoom("memory for messages", bytes);
  }
  asideBytes_ += bytes;
  applyLimits();
  return static_cast<char*>(block);
}

void* Pool::allocateOutside(std::size_t bytes) {
  begin(0);
  void* block = nullptr;
  while ((block = device_.allocate(bytes)) == nullptr) {
    if (!makeRoom()) failForRoom("device memory", bytes);
  }
  return block;
}

void Pool::begin(std::size_t bytes) {
  ++operation_;
  if (bytes <= capacity_) return;
  throw Error(fmt::format(
      "a statement needs {} of device memory at once ({} bytes), and the pool has {}: raise "
      "-poolsize, use more ranks, or use fewer fields in one statement",
      formatBytes(bytes), bytes, formatBytes(capacity_)));
}

char* Pool::use(Buffer& buffer, Use use) {
  buffer.lastUse_ = operation_;
  buffers_.splice(buffers_.end(), buffers_, buffer.place_);
  if (buffer.device_ == nullptr) {
    buffer.device_ = allocate(buffer.bytes_);
    ++arrivals_;
    residentBytes_ += buffer.bytes_;
    mostResidentBytes_ = std::max(mostResidentBytes_, residentBytes_);
    if (use != Use::Overwrite && buffer.host_ == nullptr) {
      device_.clear(buffer.device_, buffer.bytes_);
    } else if (use != Use::Overwrite) {
      counters().transferSeconds +=
          profiled(device_, [&] { device_.copy(buffer.device_, buffer.host_, buffer.bytes_); });
      counters().restoredBytes += static_cast<double>(buffer.bytes_);
    }
  }
  if (use != Use::Read) dropHostCopy(buffer);
  return static_cast<char*>(buffer.device_);
}

const void* Pool::readOnHost(Buffer& buffer) {
  if (buffer.host_ == nullptr) {
    begin(buffer.bytes_);
    const char* const onDevice = use(buffer, Use::Read);
    if (!device_.info().gpu) {
      device_.synchronize();
      return onDevice;
    }
    buffer.host_ = allocateHost(buffer.bytes_);
    device_.copy(buffer.host_, onDevice, buffer.bytes_);
  }
  device_.synchronize();
  return buffer.host_;
}

std::function<const void*()> Pool::startCopyToHost(Buffer& buffer, std::size_t bytes) {
  begin(buffer.bytes_);
  const char* const onDevice = use(buffer, Use::Read);
  std::shared_ptr<void> copy(allocateHost(bytes),
                             [this, bytes](void* block) { freeOnHost_.put(block, bytes); });
  return [copy, wait = device_.copyToHost(copy.get(), onDevice, bytes)] {
    wait();
    return copy.get();
  };
}

void* Pool::allocate(std::size_t bytes) {
  for (;;) {
    if (void* const block = freeOnDevice_.take(bytes)) return block;
    // Free blocks of other sizes are kept only up to half of the most that was ever in use.
    const std::size_t held = residentBytes_ + freeOnDevice_.bytes() + bytes;
    const std::size_t most = std::max(mostResidentBytes_, residentBytes_ + bytes);
    if (held <= std::min(capacity_, most + most / 2)) {
      if (void* const block = device_.allocate(bytes)) {
        counters().poolHighWater = std::max<std::int64_t>(counters().poolHighWater, held);
        return block;
      }
      // Spilling frees nothing where the device's memory is the host's.
      if (!device_.info().gpu && freeOnDevice_.bytes() == 0) failForRoom("memory", bytes);
    }
    if (!makeRoom()) failForRoom("device memory", bytes);
  }
}

/// Gives a free block back to the device, or else spills a buffer, which frees one.
bool Pool::makeRoom() {
  if (freeOnDevice_.bytes() != 0) {
    releaseFreeBlock();
    return true;
  }
  const auto oldest = std::ranges::find_if(buffers_, [&](const Buffer* buffer) {
    return buffer->device_ != nullptr && buffer->lastUse_ != operation_;
  });
  if (oldest == buffers_.end()) return false;
  Buffer& buffer = **oldest;
  if (buffer.host_ == nullptr) {
    buffer.host_ = allocateHost(buffer.bytes_);
    counters().transferSeconds +=
        profiled(device_, [&] { device_.copy(buffer.host_, buffer.device_, buffer.bytes_); });
    counters().spilledBytes += static_cast<double>(buffer.bytes_);
  }
  ++counters().spills;
  dropDeviceCopy(buffer);
  return true;
}

void* Pool::allocateHost(std::size_t bytes) {
  if (void* const block = freeOnHost_.take(bytes)) return block;
  for (;;) {
    if (void* const block = device_.allocateHost(bytes)) return block;
    if (freeOnHost_.bytes() == 0) failForRoom("host memory to spill to", bytes);
    releaseFreeHostBlock();
  }
}

void Pool::dropDeviceCopy(Buffer& buffer) {
  if (buffer.device_ == nullptr) return;
  if (buffer.bytes_ > largestKept_) {
    device_.release(buffer.device_, buffer.bytes_);
  } else {
    freeOnDevice_.put(buffer.device_, buffer.bytes_);
  }
  residentBytes_ -= buffer.bytes_;
  buffer.device_ = nullptr;
}

void Pool::dropHostCopy(Buffer& buffer) {
  if (buffer.host_ != nullptr) freeOnHost_.put(buffer.host_, buffer.bytes_);
  buffer.host_ = nullptr;
}

void Pool::failForRoom(const char* memory, std::size_t bytes) const {
  std::map<std::size_t, int, std::greater<>> counts;
  for (const Buffer* buffer : buffers_) {
    if (buffer->device_ != nullptr || buffer->host_ != nullptr) ++counts[buffer->bytes_];
  }
  std::vector<std::string> largest;
  for (const auto& [size, count] : counts) {
    if (largest.size() < 3) largest.push_back(fmt::format("{} of {}", count, formatBytes(size)));
  }
  if (largest.empty()) largest.emplace_back("none");
  throw Error(fmt::format(
      "out of {}: {} more were wanted, with {} resident. The largest live fields: {}. Keep fewer "
      "fields alive, or use a smaller lattice or a larger machine",
      memory, formatBytes(bytes), formatBytes(residentBytes_), fmt::join(largest, ", ")));
}

}  // namespace latjit::detail
