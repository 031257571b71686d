// Where the sites of a box lie in the order of the whole lattice.
#pragma once

#include <cstdint>
#include <vector>

namespace latjit::detail {

struct SiteBox {
  std::vector<int> lattice;
  std::vector<int> extents;
  std::vector<int> origin;
};

struct SiteRange {
  std::uint64_t first;
  std::uint64_t count;

  bool operator==(const SiteRange&) const = default;
};

/// The fewest ranges of the lattice's sites that make up a range of the box's, in order.
std::vector<SiteRange> rangesInLattice(const SiteBox& box, SiteRange local);

}  // namespace latjit::detail
