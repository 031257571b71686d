#include "runtime/lattice.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <numeric>

#include "runtime/executor.h"

namespace latjit::detail {
namespace {

/// Kernels number sites with 32-bit integers, and pad them to whole blocks.
constexpr std::int64_t kMaxSites = std::int64_t{1} << 30;

std::int64_t checkedVolume(const std::vector<int>& extents) {
  checkExtents(extents);
  return std::reduce(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

}  // namespace

void checkExtents(const std::vector<int>& extents) {
  bool sound = !extents.empty() && extents.size() <= kMaxDimensions;
  std::int64_t volume = 1;
  for (const int extent : extents) {
    sound = sound && extent > 0 && (volume *= extent) <= kMaxSites;
  }
  if (sound) return;
  throw Error(fmt::format(
      "a lattice of {} was asked for: give 1 to {} positive extents, with at "
      "most 2^30 sites in all",
      extents.empty() ? "no extents" : fmt::format("{}", fmt::join(extents, "x")), kMaxDimensions));
}

Lattice::Lattice(std::vector<int> extents, Backend backend)
    : extents(std::move(extents)),
      backend(backend),
      volume(checkedVolume(this->extents)),
      machine_(machineOf(backend)),
      map(this->extents, device().info().vectorBytes),
      executor_(std::make_unique<Executor>(*this)) {}

Lattice::~Lattice() = default;

Target Lattice::target() const {
  return {compilerOf(backend), device().info().processor, map.order()};
}

std::string Lattice::name() const { return fmt::format("{}", fmt::join(extents, "x")); }

}  // namespace latjit::detail
