// The sites of this rank where a mask holds, in order, as a list that stays on the device. With it,
// a smaller lattice can go on with those sites alone. Nothing here communicates.
#pragma once

#include <latjit/dsl/table.h>

#include <vector>

namespace latjit {

class SiteList {
 public:
  /// Empty at first. A rank may have up to 2^26 sites.
  explicit SiteList(const Geometry& geometry);

  /// Replaces the list. It may be recorded.
  void choose(const LatticeBoolean& mask);

  /// Waits for the device.
  int size() const;

  /// The place, in this rank's box with x fastest, of the listed site with this number; -1 if there
  /// is none. The formula may be used on any geometry of the same back end.
  Expr<Integer::Site> operator[](const Expr<Integer::Site>& number) const;

 private:
  Geometry geometry_;
  /// The first level has the mask. An entry of each other one is the sum of four of the last.
  std::vector<Table<Integer>> counts_;
};

}  // namespace latjit
