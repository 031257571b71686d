// The SU(2) subgroups of SU(N), as formulas. They are numbered as in `GaugeGroup::subgroups`.
#pragma once

#include <latjit/gauge/group.h>

#include <functional>

namespace latjit::detail {

using RealExpr = Expr<LatticeReal::Site>;
using ComplexExpr = Expr<LatticeComplex::Site>;

/// The matrix [a, b; -conj(b), conj(a)].
struct Quaternion {
  ComplexExpr a;
  ComplexExpr b;

  RealExpr length() const;
  Quaternion operator*(const Quaternion& right) const;
};

/// Twice the quaternion that is nearest to the subgroup's block of W.
Quaternion quaternionPart(const AnyExpr& w, int subgroup);

/// The h of unit length that maximises Re tr h W; 1 where every h does.
Quaternion maximiser(const AnyExpr& w, int subgroup);

/// The unit matrix, with q as the subgroup's block.
AnyExpr embedded(const Quaternion& q, int subgroup, const GaugeGroup& group);

/// X after X <- g X for each subgroup in turn, where g = step(maximiser(X K)).
AnyExpr sweepSubgroups(const AnyExpr& x, const AnyExpr& k,
                       const std::function<Quaternion(const Quaternion&)>& step);

}  // namespace latjit::detail
