// A lattice cut into equal blocks, by global coordinates. Each block lies within one rank, so its
// shifts and sums need no communication.
#pragma once

#include <latjit/dsl/shift.h>
#include <latjit/dsl/table.h>

namespace latjit {

class Blocks {
 public:
  /// Throws unless the extents are even and divide those of each rank.
  Blocks(const Geometry& geometry, const std::vector<int>& extents);

  /// On this rank.
  int count() const { return count_; }

  /// The blocks that have colour 0 or 1 on a chessboard of blocks.
  const Subset& sites(int colour) const;
  /// One parity of them.
  const Subset& sites(int colour, int parity) const;

  /// A shift whose value is zero where it would come from outside the block. A block that
  /// spans the lattice in a direction stays periodic in it.
  template <LatticeValue X>
  auto shift(const X& x, int sign, int direction) const {
    const int code = detail::checkedShiftCode(sign, direction);
    const auto moved = detail::operate<detail::Op::Shift>(code + detail::kWithinRank, x);
    return where((edges_ & (1 << code)) == 0, moved, zero);
  }

  /// A sum for each of this rank's blocks, and each of the `members` of a batched expression.
  template <LatticeValue X>
  onDevice::TableOfSums<X> sum(const X& x, const Subset& sites, int members = 1) const {
    return onDevice::TableOfSums<X>(
        sumIntoTable(x.node(), entry(members).node(), count_ * members, sites.selection(), false));
  }

  /// At each site, its block's entry in a table of the size that `sum` gives.
  template <class Value>
  Expr<typename Value::Site> at(const Table<Value>& table) const {
    return Expr<typename Value::Site>(
        lookUp(table.storage(), entry(membersOf(table.size())).node()));
  }

 private:
  Expr<Integer::Site> entry(int members) const;
  int membersOf(int entries) const;

  int count_ = 1;
  LatticeInteger numbers_;
  LatticeInteger edges_;  // a bit for each shift code that leaves the block
  std::vector<Subset> colours_;
  std::vector<Subset> subsets_;
};

}  // namespace latjit
