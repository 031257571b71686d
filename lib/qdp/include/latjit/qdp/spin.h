// Half spinors. spinProjectDir2Minus(f) is the upper two spins of (1 - gamma_2) f, and
// spinReconstructDir2Minus makes all four from those. There is no factor 1/2.
#pragma once

#include <latjit/qdp/names.h>

namespace QDP {
namespace detail {

template <int kSign, class X>
auto onePlusGamma(const X& x, int direction) {
  if constexpr (kSign > 0) {
    return x + Gamma(1 << direction) * x;
  } else {
    return x - Gamma(1 << direction) * x;
  }
}

/// Each gamma_mu exchanges upper and lower spins, so 1 +- gamma_mu then fills in the lower ones.
template <class X>
auto withZeroLowerSpins(const X& half) {
  using Site = typename X::Site;
  if constexpr (latjit::LatticeValue<X>) {
    return joinSpins(half, latjit::Expr<Site>(latjit::detail::nodeAs<Site>(zero)));
  } else {
    return joinSpins(half, X());
  }
}

}  // namespace detail

/// As `Gamma`, in the basis of Dirac and Pauli, where gamma_3 is diag(1, 1, -1, -1).
class GammaDP {
 public:
  explicit GammaDP(int n);

  template <latjit::Tensor X>
  friend auto operator*(const GammaDP& gamma, const X& x) {
    return gamma.matrix_ * x;
  }
  template <latjit::Tensor X>
  friend auto operator*(const X& x, const GammaDP& gamma) {
    return x * gamma.matrix_;
  }

 private:
  SpinMatrixF matrix_;  // which raises no operand's precision
};

#define LATJIT_PROJECTOR(mu, name, sign)                                     \
  template <latjit::Tensor X>                                                \
  auto spinProjectDir##mu##name(const X& x) {                                \
    return upperSpins(detail::onePlusGamma<sign>(x, mu));                    \
  }                                                                          \
  template <latjit::Tensor X>                                                \
  auto spinReconstructDir##mu##name(const X& half) {                         \
    return detail::onePlusGamma<sign>(detail::withZeroLowerSpins(half), mu); \
  }
#define LATJIT_PROJECTORS(mu) LATJIT_PROJECTOR(mu, Plus, 1) LATJIT_PROJECTOR(mu, Minus, -1)
LATJIT_PROJECTORS(0)
LATJIT_PROJECTORS(1)
LATJIT_PROJECTORS(2)
LATJIT_PROJECTORS(3)
#undef LATJIT_PROJECTORS
#undef LATJIT_PROJECTOR

}  // namespace QDP
