// One level's operator, 1 + H with the diagonal divided out, and polynomials in its Schur
// complement N = 1 - H_oe H_eo. Their coefficients are found once, so they take no sums.
#pragma once

#include <latjit/solver/params.h>

#include "../dense/least_squares.h"

namespace latjit::detail {

struct GridLevel {
  /// Of zeros, in the level's storage, with the members of `model`.
  AnyField vectorLike(const AnyField& model, const Subset& sites) const;
  AnyExpr hop(const AnyExpr& x) const { return stencil.hop(x, Dagger::No); }
  Operator schur() const;
  /// On the odd sites, from streams that no program draws from.
  AnyField noise(std::uint64_t seed, std::uint64_t stream) const;

  /// The roots of the polynomial p, with p(0) = 1, that makes |p(N) v| least. Its degree is `most`,
  /// unless a lower one reduces |v| by `tolerance`. In this order, partial products stay small.
  Coefficients roots(const AnyField& v, int most, double tolerance) const;
  /// Multiplies the residual b - N x by that polynomial.
  void smooth(AnyField& x, const AnyExpr& b, const Coefficients& roots) const;

  Space space;  // all sites, in single precision
  Stencil stencil;
  Codec codec{};
};

GridLevel gridLevel(const Space& space, LinearFormula hop);

/// A rough solver, which reports nothing.
template <class Statements>
AnySolver solverBy(const Statements& statements) {
  return [statements](AnyField& x, const AnyField& b) {
    statements(x, b);
    return std::vector<SolveResult>(b.members());
  };
}

}  // namespace latjit::detail
