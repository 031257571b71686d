// Operators that are a part within each site and a hop between the parities: M = A + H. Their
// even-odd forms and the Schwarz procedure are written once, over these formulas.
#pragma once

#include <latjit/solver/operator.h>

namespace latjit {

/// The formula for an operator, or for its adjoint, on x.
using LinearFormula = std::function<AnyExpr(const AnyExpr& x, Dagger dagger)>;

struct Stencil {
  LinearFormula hop;                // H
  LinearFormula diagonal;           // A
  LinearFormula inverseDiagonal{};  // for the even-odd forms

  // The rest is optional.
  /// For a costly A: sets the stencil's diagonal and inverse to formulas that read stored fields,
  /// on the sites where this form needs them. Forces still differentiate the plain `diagonal`.
  std::function<void(Stencil& stencil, Preconditioning form)> store{};
  /// Declares that A is this number and that H is anti-Hermitian, as for staggered quarks.
  std::optional<double> mass{};
  std::vector<LinkHint> hints{};
  /// The hop is too long to share a kernel with the diagonal, so the even-odd forms store it.
  bool hopFillsKernel = false;
  /// Zeroes x on the sites that are no part of the system, where A is a constant and H is 0.
  std::function<AnyExpr(const AnyExpr& x)> support{};

  /// For g M g^dagger in the gauge where the links along the last direction are 1.
  struct Rotated;
  std::function<std::optional<Rotated>()> inTemporalGauge{};
};

struct Stencil::Rotated {
  Stencil stencil;
  AnyField g;
};

/// M x = b on `space`, which has all sites, through
///
///   None               N = M
///   EvenOdd            N = A_oo - H_oe A_ee^-1 H_eo on the odd sites. With a declared `mass`, it
///                      is N = m^2 - H_eo H_oe on the even sites, which is positive
///   SymmetricEvenOdd   N = 1 - A_oo^-1 H_oe A_ee^-1 H_eo
///
/// The even-odd forms throw if an extent is odd.
System stencilSystem(Stencil stencil, const Space& space, Preconditioning form);

/// What the gradient of Re <y, N x> at fixed x and y needs, for the N of a stencil. It is the
/// gradient of Re <left, A onDiagonal + H onHop>, at these fixed vectors on all sites.
struct ContinuedVectors {
  AnyField left;
  AnyField onHop;
  AnyField onDiagonal;
};

ContinuedVectors continued(const Operator& n, const AnyField& y, const AnyField& x);

}  // namespace latjit
