// Geometries for tests that run on any number of ranks.
#pragma once

#include <latjit/geometry.h>
#include <latjit/ranks.h>

#include "runtime/ranks/grid.h"
#include "runtime/transports/choices.h"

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

/// Whether a replay on this split geometry can be a bundle.
inline bool queuesMessages(const Geometry& geometry) {
  const detail::TransportChoices choices = transportsFor(*geometry.lattice());
  return geometry.backend() == Backend::Cpu ||
         (choices.sums.name != "mpi" && (!choices.carried || choices.carried->name == "nccl"));
}

}  // namespace latjit::test
