// Operations on colour matrices that know about SU(3).
#pragma once

#include <latjit/dsl.h>

namespace latjit {

/// A formula whose values are colour matrices. A field converts to it.
using ColorMatrixExpr = Expr<LatticeColorMatrix::Site>;

/// TA(X) = (X - X^dagger) / 2 - tr(X - X^dagger) / 2N, for N x N matrices in spin and colour
template <Tensor X>
auto tracelessAntiHermitian(const X& x) {
  constexpr auto kType = detail::typeOf<X>();
  static_assert(!kType.spin.vector() && !kType.colour.vector(),
                "tracelessAntiHermitian needs a matrix");
  const auto difference = x - adj(x);
  return 0.5 * difference - trace(difference) / (2 * kType.spin.size * kType.colour.size);
}

/// exp(X) for a traceless anti-Hermitian X, in closed form. The error is that of rounding
/// 1 + X + X^2, also near 0 and for equal eigenvalues.
/// While a tape records, it is evaluated at once and has a written rule.
ColorMatrixExpr exponential(const ColorMatrixExpr& x);

/// Normalises column 0, makes column 1 orthonormal to it, and sets column 2 to the conjugate of
/// their cross product.
ColorMatrixExpr reunitarised(const ColorMatrixExpr& u);

/// The same in place. Throws, and leaves the field as it was, if that is not finite somewhere.
void reunitarise(LatticeColorMatrix& u);

}  // namespace latjit
