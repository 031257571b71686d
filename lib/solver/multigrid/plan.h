// Multigrid's settings, with those that the user left open chosen from the lattice and the ranks.
#pragma once

#include <latjit/solver/params.h>

namespace latjit::detail {

/// Throws unless every number is within its range.
void checkMultigrid(const MultigridParams& params);

/// Throws if the lattice cannot be blocked.
std::vector<MultigridLevel> plannedLevels(const MultigridParams& params, const Space& fine);

/// The levels that the default plan has on a lattice that takes so many, for their kernels' sake:
/// all blocks but the first are single sites.
std::vector<MultigridLevel> levelsLike(const MultigridLevel& first, std::size_t count);

}  // namespace latjit::detail
