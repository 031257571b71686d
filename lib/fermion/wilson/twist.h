// The twisted mass B of wilson.h. It commutes with A and its square is a number, so
// (A + B)^-1 = (A^2 - B^2)^-1 (A - B) needs no blocks but Hermitian ones.
#pragma once

#include "clover.h"

namespace latjit::detail {

/// 1 on the odd sites and 0 on the even ones, for use on `sites`.
Expr<LatticeReal::Site> oddnessOn(const Subset& sites, const Geometry& geometry);

/// B on all sites or on one parity.
class Twist {
 public:
  Twist(const WilsonParams& params, const Geometry& geometry, const Subset& sites);

  /// Whether B is 0, and the field one flavour.
  bool absent() const { return absent_; }
  /// -B^2
  Expr<LatticeReal::Site> negativeSquare() const;
  /// A^2 - B^2
  BlockFunction denominator() const;

  /// A + B
  LinearFormula addedTo(const SiteFactor& a) const;
  /// (A + B)^-1, from A and the inverse of the denominator.
  LinearFormula inverse(const SiteFactor& a, const SiteFactor& overDenominator) const;
  /// For an operator that knows nothing of flavour.
  AnyExpr onEachFlavour(const SiteFactor& factor, const AnyExpr& x) const;

 private:
  AnyExpr operator()(const AnyExpr& x, Dagger dagger) const;

  Expr<LatticeReal::Site> mu_;
  std::optional<double> splitting_;
  bool absent_;
};

}  // namespace latjit::detail
