#include "runtime/kernels/cache_sharing.h"

#include <fmt/format.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <functional>
#include <set>

#include "runtime/kernels/cache_miss.h"
#include "runtime/kernels/kernel.h"
#include "runtime/kernels/variants.h"
#include "runtime/lattice/site_map.h"
#include "runtime/tuning/tuner.h"

namespace latjit::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostSharedBinaryBytes = 64 << 20;
constexpr std::size_t kMostSharedTuningBytes = 8 << 20;

/// The kernels that have a binary in the order of `target`, and if `split`, whether any has parts.
std::set<std::string> stockOf(const Target& target, bool split) {
  std::set<std::string> stock;
  for (const fs::path& file : kernelStore().binaries(target.name())) {
    stock.insert(file.parent_path());
    if (split && file.string().find(".boundary.") != std::string::npos) stock.insert("parts");
  }
  return stock;
}

bool oneLaneServesBetter(const DeviceInfo& device, const std::vector<int>& box, bool split) {
  const auto targetOf = [&](const std::vector<int>& extents, int vectorBytes) {
    return Target{Compiler::HostLlvm, device.processor, chooseSiteOrder(extents, vectorBytes)};
  };
  const Target own = targetOf(box, device.vectorBytes);
  const Target oneLane = targetOf(box, kOneLaneBytes);
  const Target usual = targetOf(std::vector(box.size(), kLargeExtent), device.vectorBytes);
  if (box.size() != kFallbackDimensions) return false;
  if (own.name() == usual.name() || own.name() == oneLane.name()) return false;
  // So that the cache is not searched again for each lattice.
  static auto* const needless = new std::set<std::pair<std::string, bool>>;
  if (needless->contains({own.name(), split})) return false;
  const std::set<std::string> fallback = stockOf(oneLane, split);
  const std::set<std::string> exact = fallback.empty() ? fallback : stockOf(own, split);
  if (fallback.size() > exact.size() && std::ranges::includes(fallback, exact) &&
      !obstacleToCompiling(own).empty()) {
    return true;
  }
  needless->emplace(own.name(), split);
  return false;
}

void shareFiles(const cache::Folder& folder, std::string& bundle) {
  Ranks::broadcast(bundle);
  if (!Ranks::primary()) folder.keepInMemory(bundle);
}

}  // namespace

int usableVectorBytes(const DeviceInfo& device, const std::vector<int>& box,
                      const std::vector<int>& grid) {
  const bool split = std::ranges::max(grid) > 1;
  bool oneLane = false;
  const auto decide = [&] {
    oneLane =
        !device.gpu && (!split || Ranks::primary()) && oneLaneServesBetter(device, box, split);
    if (!oneLane || !Ranks::primary()) return;
    std::vector<int> extents(box.size());
    std::ranges::transform(box, grid, extents.begin(), std::multiplies());
    cache::warnOnce(fmt::format(
        "the cache has no vector kernels for a box of {} sites, so slower ones are used. On a "
        "machine with a compiler, run: {}",
        fmt::join(box, "x"), commandForLattice(kernelStore(), device.processor, extents, grid)));
  };
  if (split) {
    Ranks::together(decide);
    Ranks::broadcast(&oneLane, sizeof oneLane);
  } else {
    decide();
  }
  return oneLane && !device.gpu ? kOneLaneBytes : device.vectorBytes;
}

void shareCache(const Target& target) {
  static auto* const shared = new std::set<std::string>;
  std::string root;
  std::string binaries;
  std::string tuning;
  Ranks::together([&] {
    const cache::Folder& kernels = kernelStore().folder();
    const cache::Folder& results = tuningFolder();
    root = kernels.root();
    if (!Ranks::primary() || !shared->insert(target.name()).second) return;
    binaries = kernels.bundle(kernelStore().binaries(target.name()), kMostSharedBinaryBytes);
    if (shared->size() == 1) tuning = results.bundle(tuningFiles(results), kMostSharedTuningBytes);
  });
  Ranks::broadcast(root);
  if (!Ranks::primary() && root == kernelStore().folder().root()) cache::silenceWarnings();
  shareFiles(kernelStore().folder(), binaries);
  shareFiles(tuningFolder(), tuning);
  if (!Ranks::primary()) tuningFolder().readOnlyFromMemory();
}

}  // namespace latjit::detail
