#include "runtime/profile/probes.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "codegen/emit/peak_probe.h"
#include "runtime/compilers/compile.h"
#include "runtime/kernels/kernel.h"
#include "runtime/machine.h"

namespace latjit::detail {
namespace {

constexpr int kGpuProbeWarps = 1 << 14;

/// The wall-clock times of several tries, rising.
std::vector<double> timesOf(Device& device, int tries, const std::function<void()>& issue) {
  std::vector<double> times(tries);
  for (double& time : times) {
    device.synchronize();
    const auto start = std::chrono::steady_clock::now();
    issue();
    device.synchronize();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    time = taken.count();
  }
  std::ranges::sort(times);
  return times;
}

/// Zeroed device or pinned host memory outside the pool.
std::shared_ptr<char> scratch(Device& device, std::size_t bytes, bool onHost = false) {
  void* const memory = onHost ? device.allocateHost(bytes) : device.allocate(bytes);
  if (memory == nullptr) {
    throw Error(fmt::format("a measurement needs {} of free memory", formatBytes(bytes)));
  }
  std::shared_ptr<char> owner(static_cast<char*>(memory), [&device, bytes, onHost](char* block) {
    onHost ? device.releaseHost(block, bytes) : device.release(block, bytes);
  });
  if (onHost) {
    std::fill_n(owner.get(), bytes, 0);
  } else {
    device.clear(memory, bytes);
  }
  return owner;
}

}  // namespace

std::optional<double> measurePeakFlops(Backend backend, Word word) {
  Device& device = *machineOf(backend).device;
  const DeviceInfo& info = device.info();
  const Target target{compilerOf(backend), info.processor, {}};
  if (!obstacleToCompiling(target).empty()) return std::nullopt;
  const Source source =
      generatePeakProbe(word, info.gpu ? 1 : info.vectorBytes / storedBytes(word), target);
  const std::unique_ptr<Code> code = device.load(compile(source.text, target), "the peak probe");

  const auto result = scratch(device, 64);
  const PeakProbeArguments arguments{reinterpret_cast<std::uintptr_t>(result.get()), 0.5};
  const LaunchShape shape{info.gpu ? kGpuProbeWarps : device.workers(), 256, device.workers()};
  const int launches = info.gpu ? 1 : 100;
  const double seconds = timesOf(device, 9, [&] {
    for (int i = 0; i < launches; ++i) code->launch(&arguments, shape);
  })[0];
  const double calls = 1.0 * launches * shape.groups * (info.gpu ? kWarpSites : 1);
  return calls * static_cast<double>(source.flops) / seconds;
}

double measureCopyRate(Backend backend, std::size_t bytes) {
  Device& device = *machineOf(backend).device;
  const auto from = scratch(device, bytes);
  const auto to = scratch(device, bytes);
  const int copies = device.info().gpu ? 20 : 1;
  const double seconds = timesOf(device, 7, [&] {
    for (int i = 0; i < copies; ++i) device.copy(to.get(), from.get(), bytes);
  })[0];
  return 2.0 * copies * static_cast<double>(bytes) / seconds;
}

TransferRates measureTransfers(Backend backend, std::size_t bytes) {
  Device& device = *machineOf(backend).device;
  const auto host = scratch(device, 2 * bytes, true);
  const auto memory = scratch(device, 2 * bytes);
  const auto up = [&] { device.copy(memory.get(), host.get(), bytes); };
  const auto down = [&] { device.copy(host.get(), memory.get(), bytes); };
  const auto both = [&] {
    up();
    device.copyBeside(host.get() + bytes, memory.get() + bytes, bytes);
    device.waitForSideQueue();
  };
  // These are medians. The limits above are the best that was seen.
  const auto rate = [&](const auto& issue) {
    return static_cast<double>(bytes) / timesOf(device, 5, issue)[2];
  };
  return {rate(up), rate(down), 2 * rate(both),
          timesOf(device, 201, [&] { device.copy(host.get(), memory.get(), 8); })[100]};
}

}  // namespace latjit::detail
