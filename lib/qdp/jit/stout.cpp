// With its clover term for QDP-JIT, Chroma declares these two functions of stout smearing, and
// leaves them to be defined. They give the f of exp(iQ) = f0 + f1 Q + f2 Q^2, and their derivatives
// b1 by tr Q^2 / 2 and b2 by det Q.
#include <latjit/dsl/fuse.h>
#include <latjit/gauge/su3.h>
#include <latjit/qdp/jit.h>

namespace {

/// In double precision for either kind of field.
template <class Matrix, class Fields>
void assignCoefficients(const Matrix& q, Fields& f, Fields& b1, Fields& b2, bool withDerivatives) {
  using Wide = latjit::LatticeColorMatrixD::Site;
  const latjit::ExponentialCoefficients coefficients =
      latjit::exponentialCoefficients(latjit::ColorMatrixExpr(latjit::detail::nodeAs<Wide>(q)));
  latjit::fuse([&] {
    for (int j = 0; j < 3; ++j) {
      f[j] = coefficients.f[j];
      if (!withDerivatives) continue;
      b1[j] = coefficients.byHalfTrace[j];
      b2[j] = coefficients.byDeterminant[j];
    }
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LATJIT_STOUT(Matrix, Complex)                                                      \
  void function_get_fs_bs_exec(const QDP::JitFunction&, const Matrix& q, const Matrix&,    \
                               QDP::multi1d<Complex>& f, QDP::multi1d<Complex>& b1,        \
                               QDP::multi1d<Complex>& b2, bool withDerivatives) {          \
    assignCoefficients(q, f, b1, b2, withDerivatives);                                     \
  }                                                                                        \
  void* function_get_fs_bs_build(QDP::JitFunction& function, const Matrix&, const Matrix&, \
                                 QDP::multi1d<Complex>&, QDP::multi1d<Complex>&,           \
                                 QDP::multi1d<Complex>&) {                                 \
    return &function.func().emplace_back();                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)
LATJIT_STOUT(QDP::LatticeColorMatrixF, QDP::LatticeComplexF)
LATJIT_STOUT(QDP::LatticeColorMatrixD, QDP::LatticeComplexD)
#undef LATJIT_STOUT
