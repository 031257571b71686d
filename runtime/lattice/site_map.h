// Where each site of a lattice lies in memory: the layouts of codegen/emit/target.h, for given
// extents.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "codegen/lowering/arguments.h"
#include "codegen/plan/planner.h"

namespace latjit::detail {

/// `vectorBytes` is the width of the CPU's registers, or 0 for the GPU. Lanes are taken from the
/// last direction first, one factor of 2 at a time, wherever the sub-lattice's extent stays even.
SiteOrder chooseSiteOrder(const std::vector<int>& extents, int vectorBytes);

class SiteMap {
 public:
  /// A site's words lie within `blockBytes(type)` bytes from `block` on.
  struct Place {
    int parity;
    std::size_t block;  // from the start of that parity
    int lane;
  };
  /// A word lies `offset` + lane `laneBytes` into the block.
  struct WordPlace {
    int offset;
    int laneBytes;
  };

  SiteMap(const std::vector<int>& extents, int vectorBytes);

  /// The same sites in each of so many layers.
  SiteMap extended(int layers) const;

  const SiteOrder& order() const { return order_; }
  /// For one member on all sites, untiled.
  const Frame& frame() const { return frame_; }
  /// How many groups of work cover one parity of a layer; `halves` if a kernel runs them in turn.
  int parityGroups(bool halves) const;
  bool runsHalves(bool wideWords) const { return wideWords && order_.halvedDirection != kAbsent; }

  /// In lexicographic order, "one parity" is all sites.
  std::size_t parityBytes(SiteType type) const;
  std::size_t blockBytes(SiteType type) const;
  Place locate(SiteType type, const Extents& site) const;
  /// The same from the site's lexicographic rank in the sub-lattice of its lane.
  Place place(SiteType type, int rank, int parity, int lane, int layer) const;
  std::vector<WordPlace> wordPlaces(SiteType type) const;

 private:
  int blockLanes(SiteType type) const;

  bool gpu_;
  SiteOrder order_;
  Frame frame_;
  std::vector<int> lanes_;  // by the lexicographic rank of their sub-lattices
};

}  // namespace latjit::detail
