// Formulas of three colours, and the group's operations on them.
#pragma once

#include <latjit/gauge/group.h>

#include <array>

namespace latjit {

/// A formula whose values are colour matrices. A field converts to it.
using ColorMatrixExpr = Expr<LatticeColorMatrix::Site>;

/// Those of exp(iQ) = f0 + f1 Q + f2 Q^2, and their derivatives by tr Q^2 / 2 and by det Q. For a
/// small Q, each is only as exact as its term of that sum needs.
struct ExponentialCoefficients {
  std::array<Expr<LatticeComplex::Site>, 3> f, byHalfTrace, byDeterminant;
};

/// Q is traceless and Hermitian.
ExponentialCoefficients exponentialCoefficients(const ColorMatrixExpr& q);

}  // namespace latjit
