#include "runtime/lattice/lattice.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <numeric>

#include "runtime/kernels/cache_sharing.h"
#include "runtime/launch/executor.h"
#include "runtime/ranks/communicator.h"
#include "runtime/ranks/grid.h"

namespace latjit::detail {
namespace {

constexpr double kMaxSites = 0x1p46;  // half the random generator's states
/// Kernels number a rank's sites with 32-bit integers, and pad them to whole blocks.
constexpr std::int64_t kMaxLocalSites = std::int64_t{1} << 30;

std::int64_t volumeOf(const std::vector<int>& extents) {
  checkExtents(extents);
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

std::vector<int> gridFor(const std::vector<int>& extents, const Decomposition& decomposition) {
  if (decomposition.replicated) return std::vector(extents.size(), 1);
  const bool flagApplies = decomposition.grid.empty() && options().grid.size() == extents.size();
  return chooseGrid(extents, Ranks::count(), flagApplies ? options().grid : decomposition.grid);
}

std::vector<int> shareOf(const std::vector<int>& extents, const std::vector<int>& grid) {
  std::vector<int> share(extents.size());
  std::ranges::transform(extents, grid, share.begin(), std::divides());
  if (volumeOf(share) <= kMaxLocalSites) return share;
  throw Error(
      fmt::format("a lattice of {} gives each rank {} sites, and the limit is 2^30: use more ranks",
                  fmt::join(extents, "x"), volumeOf(share)));
}

std::vector<int> originOf(const std::vector<int>& share, const std::vector<int>& grid) {
  std::vector<int> origin = gridCoordinates(grid, Ranks::self());
  std::ranges::transform(origin, share, origin.begin(), std::multiplies());
  return origin;
}

Extents splitOf(const std::vector<int>& grid, const std::vector<int>& forced) {
  Extents split{};
  for (int mu = 0; mu < std::ssize(grid); ++mu) {
    split[mu] = grid[mu] > 1 || std::ranges::count(forced, mu) != 0 ? 1 : 0;
  }
  return split;
}

std::vector<int> followedBy(std::vector<int> numbers, int last) {
  numbers.push_back(last);
  return numbers;
}

}  // namespace

void checkExtents(const std::vector<int>& extents) {
  bool sound = !extents.empty() && extents.size() <= kMaxDimensions;
  double volume = 1;
  for (const int extent : extents) {
    volume *= extent;
    sound = sound && extent > 0 && volume <= kMaxSites;
  }
  if (sound) return;
  throw Error(fmt::format(
      "a lattice of {} was asked for: give 1 to {} positive extents, with at most 2^46 sites in "
      "all",
      extents.empty() ? "no extents" : fmt::format("{}", fmt::join(extents, "x")), kMaxDimensions));
}

Lattice::Lattice(std::vector<int> extents, Backend backend, const Decomposition& decomposition)
    : extents(std::move(extents)),
      backend(backend),
      volume(volumeOf(this->extents)),
      grid(gridFor(this->extents, decomposition)),
      localExtents(shareOf(this->extents, grid)),
      localVolume(volumeOf(localExtents)),
      origin(originOf(localExtents, grid)),
      split(splitOf(grid, decomposition.selfExchange)),
      machine_(machineOf(backend)),
      map(localExtents, usableVectorBytes(device().info(), localExtents, grid)),
      lone_(decomposition.replicated ? makeLoneCommunicator() : nullptr),
      executor_(std::make_unique<Executor>(*this)) {
  if (distributed()) shareDevice();
  if (distributed()) shareCache(target());
}

Lattice::Lattice(const std::shared_ptr<Lattice>& parent, int layers)
    : extents(followedBy(parent->extents, layers)),
      backend(parent->backend),
      volume(volumeOf(extents)),
      grid(followedBy(parent->grid, 1)),
      localExtents(shareOf(extents, grid)),
      localVolume(volumeOf(localExtents)),
      origin(followedBy(parent->origin, 0)),
      split(parent->split),
      parent(parent),
      machine_(parent->machine_),
      map(parent->map.extended(layers)),
      lone_(parent->lone_ ? makeLoneCommunicator() : nullptr),
      executor_(std::make_unique<Executor>(*this)) {
  if (distributed()) shareCache(target());
}

Lattice::~Lattice() = default;

int Lattice::parityOf(std::span<const int> site) const {
  return std::reduce(site.begin(), site.begin() + map.order().dimensions) & 1;
}

Communicator& Lattice::sharedCommunicator() { return detail::communicator(); }

/// Checks that messages will be read as they are written, and divides a GPU among its ranks.
void Lattice::shareDevice() const {
  const std::string mine = fmt::format("{} with -geom {} and {}-byte vectors", name(),
                                       fmt::join(grid, " "), device().info().vectorBytes);
  const std::vector<std::string> layouts = Ranks::gather(mine);
  const auto other = std::ranges::adjacent_find(layouts, std::not_equal_to());
  if (other != layouts.end()) {
    throw Error(
        fmt::format("the ranks made different lattices: {}, but {}. Give all the same input "
                    "and LATJIT_BACKEND, and on mixed processors LATJIT_CPU=x86-64-v3",
                    *other, *std::next(other)));
  }
  const std::string& identity = device().info().identity;
  pool().shareWith(static_cast<int>(std::ranges::count(Ranks::gather(identity), identity)));
}

int Lattice::neighbour(int direction, int sign) const {
  std::vector<int> place = gridCoordinates(grid, communicator().rank);
  place[direction] += sign;
  return gridRank(grid, place);
}

Target Lattice::target() const {
  return {compilerOf(backend), device().info().processor, map.order()};
}

std::string Lattice::name() const { return fmt::format("{}", fmt::join(extents, "x")); }

}  // namespace latjit::detail
