// Small formulas that iterations share.
#pragma once

#include <latjit/dsl.h>

namespace latjit::detail {

/// As localInnerProduct, but in the precision of `a`: a sum over sites is exact all the same.
template <LatticeValue A, LatticeValue B>
auto siteProduct(const A& a, const B& b) {
  return evaluate<SiteType{typeOf<A>().word, true}>(Op::Inner, 0, a, b);
}

template <LatticeValue A, LatticeValue B>
auto siteProductReal(const A& a, const B& b) {
  return evaluate<SiteType{typeOf<A>().word}>(Op::Inner, 0, a, b);
}

template <LatticeValue X>
auto siteNorm2(const X& x) {
  return siteProductReal(x, x);
}

/// A member or block with nothing left to solve gets the coefficient 0.
template <LatticeValue A, LatticeValue B>
auto quotientOrZero(const A& a, const B& b) {
  if constexpr (typeOf<B>().complex) {
    return where(real(b) != 0 || imag(b) != 0, a / b, zero);
  } else {
    return where(b != 0, a / b, zero);
  }
}

}  // namespace latjit::detail
