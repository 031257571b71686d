// Gamma matrices in Chroma's (DeGrand-Rossi) basis, spin components and diquark contractions.
#pragma once

#include <latjit/dsl/algebra.h>

namespace latjit {

/// g0^n0 g1^n1 g2^n2 g3^n3 for n = n0 + 2 n1 + 4 n2 + 8 n3. Gamma(15) is gamma_5.
class Gamma {
 public:
  explicit Gamma(int n) : n_(n) { detail::checkIndex("Gamma", n, 16); }
  int elem() const { return n_; }

 private:
  int n_;
};

template <int kSpins, int kN>
struct GammaConst : Gamma {
  static_assert(kSpins == Ns && kN >= 0 && kN < 16);
  GammaConst() : Gamma(kN) {}
};

namespace detail {

/// On propagators a spin code is a kernel argument, so that all its values share one kernel.
template <Op kOp, Tensor X, Tensor... More>
auto withSpinCode(int code, const X& x, const More&... more) {
  if constexpr (typeOf<X>().looped() && !kAny<More...> &&
                (LatticeValue<X> || ... || LatticeValue<More>)) {
    return evaluate<kResultOf<kOp, 0, X, More...>>(kOp, 0, x, more..., HostReal<int>(code));
  } else {
    return operate<kOp>(code, x, more...);
  }
}

/// Checks a row and column against a level, and returns their code.
int checkedIndexCode(const char* what, Level level, int row, int column);

}  // namespace detail

template <Tensor X>
auto operator*(const Gamma& gamma, const X& x) {
  const int code = detail::gammaCode(gamma.elem(), false);
  return detail::withSpinCode<detail::Op::GammaLeft>(code, x);
}

template <Tensor X>
auto operator*(const X& x, const Gamma& gamma) {
  const int code = detail::gammaCode(gamma.elem(), true);
  return detail::withSpinCode<detail::Op::GammaRight>(code, x);
}

/// (1 + gamma_5) x / 2
template <Tensor X>
auto chiralProjectPlus(const X& x) {
  return 0.5 * (x + Gamma(15) * x);
}

template <Tensor X>
auto chiralProjectMinus(const X& x) {
  return 0.5 * (x - Gamma(15) * x);
}

/// Spins 0 and 1 of a vector, or that diagonal block of a matrix: the part with gamma_5 = 1.
template <Tensor X>
auto upperSpins(const X& x) {
  return detail::operate<detail::Op::SpinHalf>(0, x);
}

template <Tensor X>
auto lowerSpins(const X& x) {
  return detail::operate<detail::Op::SpinHalf>(1, x);
}

/// The spin vector with these halves.
template <Tensor A, Tensor B>
auto joinSpins(const A& upper, const B& lower) {
  return detail::operate<detail::Op::JoinSpins>(0, upper, lower);
}

template <Tensor X>
auto peekSpin(const X& x, int row, int column = 0) {
  const int code = detail::checkedIndexCode("spin", detail::typeOfValue(x).spin, row, column);
  return detail::withSpinCode<detail::Op::PeekSpin>(code, x);
}

/// Writes in place and returns the target, which may be `field[subset]`.
template <class Target, Tensor X>
Target&& pokeSpin(Target&& target, const X& value, int row, int column = 0) {
  const auto& old = detail::whole(target);
  const int code = detail::checkedIndexCode("spin", detail::typeOfValue(old).spin, row, column);
  target = detail::withSpinCode<detail::Op::PokeSpin>(code, old, value);
  return std::forward<Target>(target);
}

// Number the spin indices of a 1, 2 and those of b 3, 4. quarkContract13 sums over 1 and 3 and
// keeps the others in order, with result^{k'k} = eps^{ijk} eps^{i'j'k'} a^{ii'} b^{jj'}.
#define LATJIT_QUARK_CONTRACT(pair)                                \
  template <Tensor A, Tensor B>                                    \
  auto quarkContract##pair(const A& a, const B& b) {               \
    return detail::operate<detail::Op::QuarkContract>(pair, a, b); \
  }
LATJIT_QUARK_CONTRACT(12)
LATJIT_QUARK_CONTRACT(13)
LATJIT_QUARK_CONTRACT(14)
LATJIT_QUARK_CONTRACT(23)
LATJIT_QUARK_CONTRACT(24)
LATJIT_QUARK_CONTRACT(34)
#undef LATJIT_QUARK_CONTRACT

}  // namespace latjit
