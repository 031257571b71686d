// How a lattice is cut into equal boxes, one for each rank. Ranks are numbered with x fastest.
#pragma once

#include <vector>

namespace latjit::detail {

/// Every grid of that many ranks that divides the extents: the least surface first, then those with
/// even local extents, then those that cut later directions.
std::vector<std::vector<int>> fittingGrids(const std::vector<int>& extents, int ranks);

/// `asked` if it fits, or the best if it is empty. Otherwise throws, with some that fit.
std::vector<int> chooseGrid(const std::vector<int>& extents, int ranks,
                            const std::vector<int>& asked);

/// Each rank's extents in a job that has as many ranks as `grid` asks for. Throws like
/// `chooseGrid`.
std::vector<int> boxOnGrid(const std::vector<int>& extents, const std::vector<int>& grid);

std::vector<int> gridCoordinates(const std::vector<int>& grid, int rank);
/// Coordinates are periodic.
int gridRank(const std::vector<int>& grid, const std::vector<int>& coordinates);

}  // namespace latjit::detail
