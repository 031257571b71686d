#include "plan.h"

#include <fmt/format.h>
#include <latjit/solver/multigrid.h>

#include <algorithm>
#include <numeric>

namespace latjit::detail {
namespace {

constexpr int kMostLevels = 6;
constexpr int kUsualVectors = 24;
constexpr int kMostSteps = 4096;
/// A lattice with more sites gets a coarser one.
constexpr int kMostCoarsestSites = 512;

double volumeOf(const std::vector<int>& extents) {
  return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
}

/// The first candidate that leaves each rank an even extent, or else the whole lattice.
int blockExtent(int local, int ranks, const std::vector<int>& candidates) {
  for (const int sharing : {1, ranks}) {
    for (const int extent : candidates) {
      if (local % extent == 0 && local / extent * sharing % 2 == 0) return extent;
    }
  }
  return 1;
}

std::vector<MultigridLevel> filledIn(std::vector<MultigridLevel> levels, bool fewSolves) {
  const auto choose = [](int& setting, int usual) { setting = setting != 0 ? setting : usual; };
  for (MultigridLevel& level : levels) {
    const bool first = &level == &levels.front();
    choose(level.smoothingSteps, first ? 10 : 4);
    choose(level.relaxationSteps, first ? 64 : 16);
    choose(level.coarseSteps, &level != &levels.back() ? 2 : fewSolves ? 64 : 32);
  }
  return levels;
}

std::vector<MultigridLevel> levelsForBox(const MultigridParams& params, SiteType type,
                                         std::vector<int> local, const std::vector<int>& grid) {
  std::vector<MultigridLevel> levels;
  int numbers = type.spin.count() * type.colour.count();  // at a site
  const auto wantsMore = [&] {
    if (!params.levels.empty()) return levels.size() < params.levels.size();
    return levels.empty() ||
           (volumeOf(local) * volumeOf(grid) > kMostCoarsestSites && levels.size() < kMostLevels);
  };
  while (wantsMore()) {
    const bool first = levels.empty();
    MultigridLevel level = params.levels.empty() ? MultigridLevel() : params.levels[levels.size()];
    const bool chosen = level.block.empty();
    for (std::size_t mu = 0; chosen && mu < local.size(); ++mu)
      level.block.push_back(blockExtent(
          local[mu], grid[mu], first ? std::vector{4, 3, 5, 6, 2, 7} : std::vector{2, 3, 5}));
    if (level.vectors == 0) level.vectors = kUsualVectors;

    // A coarse site should stand for at least twice its own numbers.
    bool fits =
        level.block.size() == local.size() && volumeOf(level.block) * numbers >= 4 * level.vectors;
    for (std::size_t mu = 0; fits && mu < local.size(); ++mu) {
      const int extent = level.block[mu];
      fits = extent > 0 && local[mu] % extent == 0 && local[mu] / extent * grid[mu] % 2 == 0;
    }
    if (!fits && !first && params.levels.empty()) break;
    if (!fits) {
      throw Error(fmt::format(
          "multigrid cannot cut a lattice of which each rank holds {} into blocks of {} with {} "
          "vectors. Blocks must divide those extents, leave an even number in each direction of "
          "the whole lattice, and hold four numbers for each vector: change the blocks or the "
          "grid of ranks, or use another method",
          fmt::join(local, "x"), fmt::join(level.block, "x"), level.vectors));
    }
    std::ranges::transform(local, level.block, local.begin(), std::divides());
    numbers = 2 * level.vectors;
    levels.push_back(level);
  }
  return filledIn(levels, params.fewSolves);
}

}  // namespace

void checkMultigrid(const MultigridParams& params) {
  const auto require = [](int found, int most, const char* what) {
    if (found >= 0 && found <= most) return;
    throw Error(fmt::format("multigrid needs 0 to {} {}, not {}", most, what, found));
  };
  require(static_cast<int>(params.levels.size()), kMostLevels, "coarse levels");
  require(params.rounds, 64, "rounds of its set-up");
  for (const MultigridLevel& level : params.levels) {
    require(level.vectors, 64, "vectors");
    require(level.smoothingSteps, 64, "smoothing steps");
    require(level.relaxationSteps, kMostSteps, "relaxation steps");
    require(level.coarseSteps, 256, "steps on a coarse level");
  }
}

std::vector<MultigridLevel> plannedLevels(const MultigridParams& params, const Space& fine) {
  return plannedLevels(params, fine.type, fine.geometry.localExtents(), fine.geometry.grid());
}

// The blocks of one rank give its bits, so they are kept on every grid that they fit.
std::vector<MultigridLevel> plannedLevels(const MultigridParams& params, SiteType type,
                                          std::vector<int> local, const std::vector<int>& grid) {
  std::vector<MultigridLevel> own = levelsForBox(params, type, local, grid);
  std::vector<int> whole(local.size());
  std::ranges::transform(local, grid, whole.begin(), std::multiplies());
  std::vector<MultigridLevel> ofOneRank =
      levelsForBox(params, type, whole, std::vector(local.size(), 1));
  for (const MultigridLevel& level : ofOneRank) {
    for (std::size_t mu = 0; mu < local.size(); ++mu) {
      if (local[mu] % level.block[mu] != 0) return own;
      local[mu] /= level.block[mu];
    }
  }
  return ofOneRank;
}

std::vector<MultigridLevel> levelsLike(const MultigridLevel& first, std::size_t count) {
  std::vector levels(count, MultigridLevel{std::vector(first.block.size(), 1), kUsualVectors});
  levels[0].block = first.block;
  return filledIn(levels, false);
}

}  // namespace latjit::detail
