// Between a level and the next coarser one. The basis P is made of vectors that are cut into blocks
// and chiralities, and orthonormalised within each. The chiralities are the halves of a site's
// numbers or, if it is tiled, of each tile's.
#pragma once

#include <latjit/solver/operator.h>

#include <complex>

namespace latjit::detail {

// Host values in single precision.
AnyExpr unitVector(SiteType type, int index);
AnyExpr complexNumber(std::complex<double> z);

/// (1 + gamma_5) x / 2
AnyExpr upperChirality(const AnyExpr& x);

class Transfer {
 public:
  /// For so many vectors, which `append` then takes one by one. `fine` is in single precision.
  Transfer(const Space& fine, const std::vector<int>& block, int vectors);

  /// A rough basis may be some percent from orthogonal, and any other has the errors of 16 bits.
  void append(AnyField vector, bool roughly = false);

  /// P^dagger x, for an x that is zero outside `sites`.
  AnyExpr restricted(const AnyExpr& x, const Subset& sites = all) const;
  /// The same for an x that counts only where it has a neighbour in another block, in the direction
  /// of that shift code.
  AnyExpr restrictedFromFace(const AnyExpr& x, int code) const;
  /// P c
  AnyExpr prolonged(const AnyExpr& c) const;

  const Space& fine() const { return fine_; }
  const Space& coarse() const { return coarse_; }

 private:
  AnyExpr projected(const AnyExpr& x) const;
  AnyField normalised(const AnyField& vector) const;

  Space fine_;
  std::vector<int> block_;
  /// Blocks are first summed into lines along the first direction, whose sites a GPU reads
  /// together.
  Geometry lines_;
  Space coarse_;
  AnyField basis_;
  int appended_ = 0;
  std::vector<AnyField> unfinished_;  // the vectors of a tile that is not yet full
};

/// The size of the coarse vectors' tiles. Throws if there is none for so many vectors.
int tileFor(SiteType fine, int vectors);

}  // namespace latjit::detail
