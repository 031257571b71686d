// Geometries for tests that run on any number of ranks.
#pragma once

#include <latjit/geometry.h>
#include <latjit/ranks.h>

#include "runtime/ranks/grid.h"

namespace latjit::test {

inline Geometry wholeOnEachRank(const std::vector<int>& extents) {
  return {extents, defaultBackend(), {.replicated = true}};
}

inline std::vector<Geometry> everySplit(const std::vector<int>& extents) {
  std::vector<Geometry> splits;
  for (const std::vector<int>& grid : detail::fittingGrids(extents, Ranks::count())) {
    splits.emplace_back(extents, defaultBackend(), Decomposition{grid});
  }
  return splits;
}

}  // namespace latjit::test
