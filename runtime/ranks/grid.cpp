#include "runtime/ranks/grid.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <tuple>

namespace latjit::detail {
namespace {

constexpr std::size_t kSuggestions = 4;

void collectGrids(const std::vector<int>& extents, int ranks, std::vector<int>& grid,
                  std::vector<std::vector<int>>& grids) {
  if (grid.size() == extents.size()) {
    if (ranks == 1) grids.push_back(grid);
    return;
  }
  const int extent = extents[grid.size()];
  for (int parts = 1; parts <= std::min(ranks, extent); ++parts) {
    if (ranks % parts != 0 || extent % parts != 0) continue;
    grid.push_back(parts);
    collectGrids(extents, ranks / parts, grid, grids);
    grid.pop_back();
  }
}

/// Surface, whether a local extent is odd, and the number of cut directions.
std::tuple<std::int64_t, bool, int> drawbacks(const std::vector<int>& extents,
                                              const std::vector<int>& grid) {
  std::int64_t volume = 1;
  bool odd = false;
  for (std::size_t mu = 0; mu < grid.size(); ++mu) {
    volume *= extents[mu] / grid[mu];
    odd |= extents[mu] / grid[mu] % 2 != 0;
  }
  std::int64_t surface = 0;
  int cuts = 0;
  for (std::size_t mu = 0; mu < grid.size(); ++mu) {
    if (grid[mu] == 1) continue;
    surface += volume / (extents[mu] / grid[mu]);
    ++cuts;
  }
  return {surface, odd, cuts};
}

std::string remedy(const std::vector<int>& extents, int ranks) {
  std::vector<std::string> options;
  for (const std::vector<int>& grid : fittingGrids(extents, ranks)) {
    if (options.size() < kSuggestions)
      options.push_back(fmt::format("-geom {}", fmt::join(grid, " ")));
  }
  if (!options.empty()) return fmt::format("leave it out, or give {}", fmt::join(options, " or "));
  int fewer = ranks - 1;
  while (fittingGrids(extents, fewer).empty()) --fewer;
  return fmt::format("no grid of {} ranks divides it; use {} with -geom {}", ranks, fewer,
                     fmt::join(fittingGrids(extents, fewer).front(), " "));
}

}  // namespace

std::vector<std::vector<int>> fittingGrids(const std::vector<int>& extents, int ranks) {
  std::vector<std::vector<int>> grids;
  std::vector<int> grid;
  collectGrids(extents, ranks, grid, grids);
  std::ranges::sort(grids, {},
                    [&](const auto& one) { return std::pair(drawbacks(extents, one), one); });
  return grids;
}

std::vector<int> chooseGrid(const std::vector<int>& extents, int ranks,
                            const std::vector<int>& asked) {
  const std::vector<std::vector<int>> grids = fittingGrids(extents, ranks);
  if (asked.empty() && !grids.empty()) return grids.front();
  if (std::ranges::find(grids, asked) != grids.end()) return asked;
  const std::string subject =
      asked.empty() ? "the job" : fmt::format("-geom {}", fmt::join(asked, " "));
  throw Error(fmt::format("{} does not fit a {} lattice on {} rank{}: {}", subject,
                          fmt::join(extents, "x"), ranks, ranks == 1 ? "" : "s",
                          remedy(extents, ranks)));
}

std::vector<int> boxOnGrid(const std::vector<int>& extents, const std::vector<int>& grid) {
  constexpr double kMostRanks = 1 << 24;
  const double ranks = std::accumulate(grid.begin(), grid.end(), 1.0, std::multiplies());
  if (ranks > kMostRanks) {
    throw Error(fmt::format("-geom {} has more than 2^24 ranks: give fewer", fmt::join(grid, " ")));
  }
  std::vector<int> box = chooseGrid(extents, static_cast<int>(ranks), grid);
  std::ranges::transform(extents, box, box.begin(), std::divides());
  return box;
}

std::vector<int> gridCoordinates(const std::vector<int>& grid, int rank) {
  std::vector<int> coordinates;
  for (const int parts : grid) {
    coordinates.push_back(rank % parts);
    rank /= parts;
  }
  return coordinates;
}

int gridRank(const std::vector<int>& grid, const std::vector<int>& coordinates) {
  int rank = 0;
  for (auto mu = std::ssize(grid) - 1; mu >= 0; --mu) {
    rank = rank * grid[mu] + (coordinates[mu] + grid[mu]) % grid[mu];
  }
  return rank;
}

}  // namespace latjit::detail
