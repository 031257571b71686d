// All device memory comes from one pool for each device. It keeps freed blocks for reuse, and where
// its capacity would be passed it spills the least recently used buffers to the host.
//
// Each buffer is a block of its own from the device, so there is no fragmentation: whatever fits
// the capacity can be made resident.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/devices/device.h"

namespace latjit::detail {

class Pool;

/// Bytes whose valid copy is on the device, on the host, on both, or nowhere: then they are zero.
class Buffer {
 public:
  Buffer(Pool& pool, std::size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  std::size_t bytes() const { return bytes_; }
  /// Null unless it is on the device.
  const void* address() const { return device_; }

 private:
  friend class Pool;

  Pool& pool_;
  std::size_t bytes_;
  void* device_ = nullptr;
  void* host_ = nullptr;
  std::uint64_t lastUse_ = 0;
  std::list<Buffer*>::iterator place_;
};

enum class Use : std::uint8_t { Read, Modify, Overwrite };

/// Free blocks of one kind of memory, by size.
class FreeBlocks {
 public:
  void put(void* block, std::size_t bytes);
  /// Null if there is none of that size.
  void* take(std::size_t bytes);
  /// Removes the largest; there must be one.
  std::pair<std::size_t, void*> takeLargest();
  std::size_t bytes() const { return bytes_; }

 private:
  std::map<std::size_t, std::vector<void*>> blocks_;
  std::size_t bytes_ = 0;
};

class Pool {
 public:
  explicit Pool(Device& device);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// Its buffers must be gone.
  ~Pool();

  std::size_t capacity() const { return capacity_; }
  /// Follows `options()`, and spills at once if it holds too much.
  void applyLimits();
  /// Takes only its part of a device that this many ranks use.
  void shareWith(int ranks);

  /// Memory beside the pool, for good, from `allocate`. While that gives null, the pool makes room.
  char* setAside(std::size_t bytes, const std::function<void*()>& allocate);
  /// The same for memory that its user gives back to the device.
  void* allocateOutside(std::size_t bytes);

  /// Starts an operation on buffers of this many bytes in all, and throws if they cannot fit.
  void begin(std::size_t bytes);
  /// The device address, which holds until the next `begin`.
  char* use(Buffer& buffer, Use use);
  /// Waits, and returns a host address of the contents, which holds until the pool is next used.
  const void* readOnHost(Buffer& buffer);
  /// The function waits for the first bytes of the buffer as it is now, and owns their copy.
  std::function<const void*()> startCopyToHost(Buffer& buffer, std::size_t bytes);
  /// How often a buffer has come onto the device. While this stands still, no address changes.
  std::uint64_t arrivals() const { return arrivals_; }

 private:
  friend class Buffer;

  void* allocate(std::size_t bytes);
  bool makeRoom();
  void releaseFreeBlock();
  void releaseFreeHostBlock();
  void dropDeviceCopy(Buffer& buffer);
  void dropHostCopy(Buffer& buffer);
  void* allocateHost(std::size_t bytes);
  [[noreturn]] void failForRoom(const char* memory, std::size_t bytes) const;

  Device& device_;
  std::size_t capacity_ = 0;
  std::size_t largestKept_ = SIZE_MAX;
  int sharers_ = 1;
  std::size_t asideBytes_ = 0;
  std::size_t liveBytes_ = 0;
  std::size_t residentBytes_ = 0;
  std::size_t mostResidentBytes_ = 0;
  std::uint64_t operation_ = 1;
  std::uint64_t arrivals_ = 0;
  std::list<Buffer*> buffers_;  // least recently used first
  FreeBlocks freeOnDevice_;
  FreeBlocks freeOnHost_;
};

/// Such as "4.5 GiB".
std::string formatBytes(std::size_t bytes);
/// From text such as 4096, 4.5g, 512M or 2GiB, in powers of 1,024; nothing if it is not a size.
std::optional<std::size_t> parseBytes(std::string_view text);

}  // namespace latjit::detail
