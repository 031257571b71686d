// Wilson loops <Re tr W> / N, averaged over the space directions. L is their common extent and T
// that of `decayDirection`.
#pragma once

#include <latjit/gauge/links.h>

#include <vector>

namespace latjit {

struct WilsonLoopParams {
  int decayDirection = 3;  // along which the temporal loops extend
  int timeDirection = 3;   // also left out of space
};

/// The largest group of equally long directions among the rest; of two such, the earlier.
std::vector<int> spaceDirections(const std::vector<int>& extents, const WilsonLoopParams& params);

/// table[r][t] is the loop of r + 1 by t + 1 steps.
using LoopTable = std::vector<std::vector<double>>;

/// L by L, in the planes mu < nu of space, with r along nu. Needs two space directions.
LoopTable spatialWilsonLoops(const AnyGaugeField& u, const WilsonLoopParams& params = {});

/// L by T / 2, with r along an axis.
LoopTable temporalWilsonLoops(const AnyGaugeField& u, const WilsonLoopParams& params = {});

/// T / 2 columns. L rows repeat a step like (1, 1, 0), the next L / 2 one like (2, 1, 0), and with
/// three space directions L more one like (1, 1, 1). Needs two space directions.
LoopTable offAxisWilsonLoops(const AnyGaugeField& u, const WilsonLoopParams& params = {});

}  // namespace latjit
