// The three SU(2) subgroups of SU(3), as formulas. Subgroup k = 0, 1, 2 acts on the rows (0, 1),
// (1, 2), (0, 2).
#pragma once

#include <latjit/gauge/su3.h>

#include <functional>

namespace latjit::detail {

using RealExpr = Expr<LatticeReal::Site>;
using ComplexExpr = Expr<LatticeComplex::Site>;

inline constexpr int kSubgroups = 3;

/// The matrix [a, b; -conj(b), conj(a)].
struct Quaternion {
  ComplexExpr a;
  ComplexExpr b;

  RealExpr length() const;
  Quaternion operator*(const Quaternion& right) const;
};

/// Twice the quaternion that is nearest to the subgroup's block of W.
Quaternion quaternionPart(const ColorMatrixExpr& w, int subgroup);

/// The h of unit length that maximises Re tr h W; 1 where every h does.
Quaternion maximiser(const ColorMatrixExpr& w, int subgroup);

/// The unit matrix, with q as the subgroup's block.
ColorMatrixExpr embedded(const Quaternion& q, int subgroup);

/// X after X <- g X for each subgroup in turn, where g = step(maximiser(X K)).
ColorMatrixExpr sweepSubgroups(const ColorMatrixExpr& x, const ColorMatrixExpr& k,
                               const std::function<Quaternion(const Quaternion&)>& step);

}  // namespace latjit::detail
