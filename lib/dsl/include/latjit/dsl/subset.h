// Partitions of the lattice into numbered subsets.
#pragma once

#include <latjit/dsl/arrays.h>
#include <latjit/dsl/operand.h>

#include <vector>

namespace latjit {

class Subset {
 public:
  /// All sites.
  Subset() = default;
  explicit Subset(detail::Selection selection) : selection_(std::move(selection)) {}

  /// Its number within its set.
  int color() const { return selection_.index; }
  const detail::Selection& selection() const { return selection_; }

  /// This rank's sites in the subset, by their numbers for `field.elem`, in rising order.
  const multi1d<int>& siteTable() const;
  int numSiteTable() const { return siteTable().size(); }
  /// Whether they are all the numbers from `start()` to `end()`, inclusive.
  bool hasOrderedRep() const { return end() - start() + 1 == numSiteTable(); }
  int start() const { return numSiteTable() == 0 ? 0 : siteTable()[0]; }
  int end() const { return numSiteTable() == 0 ? -1 : siteTable()[numSiteTable() - 1]; }

 private:
  detail::Selection selection_;
};

/// Gives each site, by its coordinates, the number of its subset.
class SetFunc {
 public:
  virtual ~SetFunc() = default;
  virtual int operator()(const multi1d<int>& coordinate) const = 0;
  virtual int numSubsets() const = 0;
};

class Set {
 public:
  Set() = default;
  explicit Set(const SetFunc& function) { make(function); }
  Set(detail::Partition partition, int count);

  /// On the default geometry.
  void make(const SetFunc& function);
  /// From the value that an expression has now, which must lie in [0, count).
  void make(const Expr<detail::RealSite<int>>& subsetOfSite, int count);

  int numSubsets() const { return static_cast<int>(subsets_.size()); }
  const Subset& operator[](int index) const;

 private:
  void adopt(detail::Partition partition, int count, const detail::Ref& colours);

  std::vector<Subset> subsets_;
};

/// The slices of constant coordinate along one direction.
Set slicesAlong(int direction, const Geometry& geometry = defaultGeometry());

// These serve every geometry.
extern const Subset all;
extern const Set rb;  // by the parity of the sum of the coordinates: even, odd
extern const Subset even;
extern const Subset odd;
extern const Set rb3;  // the same without the last direction
/// In four dimensions, 32 subsets: the coordinates' parities are bits 0 to 3, and the parity of the
/// sum of floor(x / 2) is bit 4.
extern const Set mcb;

}  // namespace latjit
