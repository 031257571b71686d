// A processor with its memory. Copies and launches are asynchronous, and take effect in the order
// of the calls.
#pragma once

#include <latjit/error.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace latjit::detail {

struct DeviceInfo {
  bool gpu = false;
  std::string name;
  std::string processor;      // the target to compile for
  int vectorBytes = 0;        // of a CPU's registers
  std::size_t freeBytes = 0;  // when it was opened; 0 if the system decides
  std::string identity{};     // tells one GPU from all others
  bool takesTurns = false;    // it runs one process's kernels at a time
  int ordinal = 0;            // among the GPUs that this process sees
};

/// CPU: the workers may form equal teams, each with its own groups and its own block of arguments.
struct Teams {
  static constexpr int kMost = 4;

  int count = 1;
  int argumentBytes = 0;
  std::array<int, kMost> groups{};  // if there are several

  bool operator==(const Teams&) const = default;
};

struct LaunchShape {
  int groups = 0;
  int blockSize = 0;    // GPU
  int workers = 1;      // CPU
  int chunks = 1;       // of each worker's share; one that is free takes others' chunks
  bool beside = false;  // GPU: in the side queue
  Teams teams{};

  bool operator==(const LaunchShape&) const = default;
};

/// A GPU takes longer over a graph of fewer than over the launches themselves.
inline constexpr std::size_t kLeastBundledLaunches = 3;

/// On the GPU, where a group is a warp of 32 threads.
inline int threadBlocks(const LaunchShape& shape) {
  const int warps = shape.blockSize / 32;
  return (shape.groups + warps - 1) / warps;
}

/// How many CPU threads this many bytes and flops are worth waking.
inline int workersFor(double work, int most) {
  constexpr double kWorkPerWorker = 1e5;  // a few microseconds
  return static_cast<int>(std::clamp(work / kWorkPerWorker, 1.0, 1.0 * most));
}

/// A loaded kernel.
class Code {
 public:
  virtual ~Code() = default;
  virtual void launch(const void* arguments, const LaunchShape& shape) const = 0;
};

/// What another process needs to open a block of memory.
using SharedHandle = std::array<char, 64>;

class Device {
 public:
  virtual ~Device() = default;

  const DeviceInfo& info() const { return info_; }
  /// How many CPU threads a launch may use now; 1 on the GPU.
  virtual int workers() const = 0;

  /// Null if there is no room.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory, std::size_t bytes) = 0;
  /// Host memory that copies are fastest with, if any can be had, or else ordinary memory.
  virtual void* allocateHost(std::size_t bytes) = 0;
  virtual void releaseHost(void* memory, std::size_t bytes) = 0;

  /// Zeroed memory that the node's other processes may be able to open. It is never released.
  virtual void* allocateShared(std::size_t bytes, SharedHandle& handle) = 0;
  /// Throws, with the reason, if it cannot.
  virtual void* openShared(const SharedHandle& handle, std::size_t bytes) = 0;

  virtual void clear(void* memory, std::size_t bytes) = 0;
  /// Either side may be host memory, which must stay untouched until `synchronize`.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void synchronize() = 0;

  /// A second queue, whose work runs beside the first's. Forking makes it wait for all that has
  /// been issued, and joining makes all later work wait for it.
  virtual void forkSideQueue() {}
  virtual void copyBeside(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes); }
  virtual void waitForSideQueue() {}
  virtual void joinSideQueue() {}
  /// Lets another library add work to one of the queues, given its native handle.
  virtual void onQueue(bool /*beside*/, const std::function<void(void*)>& work) { work(nullptr); }

  /// Starts a copy. `to` has the bytes once the returned function has been called, which waits for
  /// no later work.
  virtual std::function<void()> copyToHost(void* to, const void* from, std::size_t bytes) {
    copy(to, from, bytes);
    return [] {};
  }
  /// A function that does what `launches` does, at less cost. That must only queue work.
  virtual std::function<void()> bundle(std::function<void()> launches) { return launches; }

  /// Waits for the work that `issue` starts, and returns the seconds that the device spent on it.
  virtual double time(const std::function<void()>& issue) = 0;

  /// `label` names the kernel in errors.
  virtual std::unique_ptr<Code> load(const std::string& binary, const std::string& label) = 0;

 protected:
  DeviceInfo info_;
};

struct NoGpu : Error {
  NoGpu(const std::string& cause, bool broken)
      : Error("no GPU can be used: " + cause + ". LATJIT_BACKEND=cpu runs on the CPU"),
        broken(broken) {}

  bool broken;  // rather than absent
};

/// These throw, with the remedy, if the machine has no such device.
std::unique_ptr<Device> openCpu();
std::unique_ptr<Device> openGpu();

}  // namespace latjit::detail
