#include <latjit/dsl/layout.h>
#include <latjit/dsl/site_list.h>
#include <latjit/error.h>

#include "runtime/lattice/lattice.h"

namespace latjit {
namespace {

using Index = Expr<Integer::Site>;

constexpr int kBranchBits = 2;
constexpr int kBranches = 1 << kBranchBits;

Index entryNumberIn(const Table<Integer>& table) {
  return latticeCoordinate(geometryOf(table.storage()), 0);
}

/// Where a field of one 4-byte word keeps the site that has this place in the rank's box. It is
/// SiteMap::locate as a formula.
Index wordOfSite(const detail::Lattice& lattice, Index place) {
  const detail::SiteOrder& order = lattice.map.order();
  const detail::Frame& frame = lattice.map.frame();
  Index rank = formulaOf<LatticeInteger>(zero);
  Index parity = rank;
  Index lane = rank;
  int laneStride = 1;
  for (int mu = 0; mu < order.dimensions; ++mu) {
    Index x = place;
    if (mu + 1 < std::ssize(lattice.localExtents)) {
      place = place / lattice.localExtents[mu];
      x = x - place * lattice.localExtents[mu];
    }
    parity = parity ^ x;
    if (order.lanes[mu] > 1) {
      const Index subLattice = x / frame.extent[mu];
      x = x - subLattice * frame.extent[mu];
      const int halved = mu == order.halvedDirection ? 1 : 0;
      lane = lane + (subLattice >> halved) * laneStride +
             (subLattice & halved) * (order.laneCount() / 2);
      laneStride *= order.lanes[mu] >> halved;
    }
    rank = rank + x * frame.stride[mu];
  }
  constexpr detail::SiteType kWord{detail::Word::I32};
  const auto parityWords = static_cast<int>(lattice.map.parityBytes(kWord) / kWord.bytes());
  Index word = (rank >> frame.bothParities) * order.laneCount() + lane;
  if (order.layered) {
    const auto blockWords = static_cast<int>(lattice.map.blockBytes(kWord) / kWord.bytes());
    word = (word / blockWords * lattice.layers() + place) * blockWords + word % blockWords;
  }
  return (parity & frame.bothParities) * parityWords + word;
}

}  // namespace

SiteList::SiteList(const Geometry& geometry) : geometry_(geometry) {
  // Each level but the last is padded to whole branches.
  auto entries = static_cast<int>(geometry.localVolume());
  do {
    entries = (entries + kBranches - 1) / kBranches;
    counts_.emplace_back(entries * kBranches, geometry);
  } while (entries > 1);
  counts_.emplace_back(1, geometry);
}

void SiteList::choose(const LatticeBoolean& mask) {
  if (mask.geometry() != geometry_) {
    throw Error("a list of sites got a mask of another geometry: make both from one Geometry");
  }
  const Index place = entryNumberIn(counts_[0]);
  const auto exists = place < static_cast<int>(geometry_.localVolume());
  const Index word = wordOfSite(*geometry_.lattice(), where(exists, place, zero));
  counts_[0] = where(exists && Expr<Boolean::Site>(lookUp(mask.node(), word.node())), 1, zero);
  for (std::size_t level = 1; level < counts_.size(); ++level) {
    const Index first = entryNumberIn(counts_[level]) << kBranchBits;
    Index sum = counts_[level - 1][first];
    for (int branch = 1; branch < kBranches; ++branch)
      sum = sum + counts_[level - 1][first + branch];
    counts_[level] = sum;
  }
}

int SiteList::size() const { return toInt(counts_.back().read().get()[0]); }

Index SiteList::operator[](const Index& number) const {
  // A number that is not in the list takes the first branch everywhere.
  const auto listed = number >= 0 && number < counts_.back();
  const Index one = formulaOf<LatticeInteger>(1);
  Index rest = where(listed, number, -one);
  Index entry = formulaOf<LatticeInteger>(zero);
  for (auto level = counts_.rbegin() + 1; level != counts_.rend(); ++level) {
    Index candidate = entry = entry << kBranchBits;
    Index beyond = rest;
    for (int branch = 1; branch < kBranches; ++branch) {
      beyond = beyond - level->unchecked(candidate);
      candidate = candidate + one;
      const auto further = beyond >= 0;
      entry = where(further, candidate, entry);
      rest = where(further, beyond, rest);
    }
  }
  return where(listed, entry, -one);
}

}  // namespace latjit
