// Sums, products, adjoints, traces and inner products, of fields and of host values alike.
#pragma once

#include <latjit/dsl/scalar.h>

namespace latjit {
namespace detail {

/// The parts of a host number, for inline arithmetic.
template <class W>
struct Parts {
  template <HostValue X>
  explicit Parts(const X& x) : re(static_cast<W>(x.words()[0])) {
    if constexpr (typeOf<X>().complex) im = static_cast<W>(x.words()[1]);
  }

  W re;
  W im = 0;
};

template <Op kOp, SiteType kResult, class A, class B>
auto hostArithmetic(const A& left, const B& right) {
  using W = WordOf<kResult.word>;
  const Parts<W> a(left);
  const Parts<W> b(right);
  OScalar<SiteOf<kResult>> result;
  const auto set = [&](W re, W im) {
    result.words()[0] = re;
    if constexpr (kResult.complex) result.words()[1] = im;
  };
  if constexpr (kOp == Op::Add) {
    set(a.re + b.re, a.im + b.im);
  } else if constexpr (kOp == Op::Sub) {
    set(a.re - b.re, a.im - b.im);
  } else if constexpr (kOp == Op::Div) {
    set(a.re / b.re, a.im / b.re);
  } else if constexpr (typeOf<A>().complex && typeOf<B>().complex) {
    set(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
  } else {
    set(a.re * b.re, typeOf<A>().complex ? a.im * b.re : a.re * b.im);
  }
  return result;
}

template <Op kOp, class A, class B>
auto arithmetic(const A& a, const B& b) {
  constexpr SiteType kResult = kResultOf<kOp, 0, A, B>;
  constexpr bool kPlainDivisor = !typeOf<B, A>().complex && isFloat(kResult.word);
  if constexpr (!LatticeValue<A> && !LatticeValue<B> && kResult.scalar() &&
                (kOp != Op::Div || kPlainDivisor)) {
    return hostArithmetic<kOp, kResult>(asTensor(a, b), asTensor(b, a));
  } else {
    return operate<kOp>(0, asTensor(a, b), asTensor(b, a));
  }
}

/// For operations that give one part of a host number, or its negative, in each part.
template <Op kOp, Tensor X, class Inline>
auto rearranged(const X& x, Inline parts) {
  constexpr SiteType kResult = kResultOf<kOp, 0, X>;
  if constexpr (HostValue<X> && kResult.scalar()) {
    Parts<WordOf<kResult.word>> number(x);
    parts(number.re, number.im);
    OScalar<SiteOf<kResult>> result;
    result.words()[0] = number.re;
    if constexpr (kResult.complex) result.words()[1] = number.im;
    return result;
  } else {
    return operate<kOp>(0, x);
  }
}

}  // namespace detail

#define LATJIT_ARITHMETIC(sign, op, Refusal)                              \
  template <class A, class B>                                             \
    requires Operands<A, B>                                               \
  auto operator sign(const A& a, const B& b) {                            \
    if constexpr (detail::kResultOf<detail::Op::op, 0, A, B>.valid()) {   \
      return detail::arithmetic<detail::Op::op>(a, b);                    \
    } else {                                                              \
      return detail::Refusal<detail::kName<A, B>, detail::kName<B, A>>(); \
    }                                                                     \
  }
LATJIT_ARITHMETIC(+, Add, CannotAddOrSubtract)
LATJIT_ARITHMETIC(-, Sub, CannotAddOrSubtract)
LATJIT_ARITHMETIC(*, Mul, CannotMultiply)
/// By a scalar. An integer divided by 0 is 0.
LATJIT_ARITHMETIC(/, Div, CannotDivide)
#undef LATJIT_ARITHMETIC

template <Tensor X>
auto operator-(const X& x) {
  return detail::rearranged<detail::Op::Neg>(x, [](auto& re, auto& im) {
    re = -re;
    im = -im;
  });
}

template <Tensor X>
auto operator+(const X& x) {
  return detail::rearranged<detail::Op::Convert>(x, [](auto&, auto&) {});
}

template <Tensor X>
auto conj(const X& x) {
  return detail::rearranged<detail::Op::Conj>(x, [](auto&, auto& im) { im = -im; });
}

/// Of a vector: its conjugate.
template <Tensor X>
auto adj(const X& x) {
  return detail::rearranged<detail::Op::Adj>(x, [](auto&, auto& im) { im = -im; });
}

template <Tensor X>
auto real(const X& x) {
  return detail::rearranged<detail::Op::RealPart>(x, [](auto&, auto&) {});
}

template <Tensor X>
auto imag(const X& x) {
  return detail::rearranged<detail::Op::ImagPart>(x, [](auto& re, auto& im) { re = im; });
}

template <Tensor X>
auto timesI(const X& x) {
  return detail::rearranged<detail::Op::TimesI>(
      x, [](auto& re, auto& im) { im = std::exchange(re, -im); });
}

template <Tensor X>
auto timesMinusI(const X& x) {
  return detail::rearranged<detail::Op::TimesMinusI>(
      x, [](auto& re, auto& im) { re = std::exchange(im, -re); });
}

template <Operand A, Operand B>
auto cmplx(const A& re, const B& im) {
  constexpr auto kResult = detail::kResultOf<detail::Op::Cmplx, 0, A, B>;
  if constexpr (!LatticeValue<A> && !LatticeValue<B> && kResult.scalar()) {
    OScalar<detail::SiteOf<kResult>> result = detail::asTensor(re, im);
    result.words()[1] = toWordType(detail::asTensor(im, re));
    return result;
  } else {
    return detail::operate<detail::Op::Cmplx>(0, detail::asTensor(re, im),
                                              detail::asTensor(im, re));
  }
}

template <Tensor X>
auto transposeSpin(const X& x) {
  return detail::operate<detail::Op::TransposeSpin>(0, x);
}

template <Tensor X>
auto transposeColor(const X& x) {
  return detail::operate<detail::Op::TransposeColour>(0, x);
}

template <Tensor X>
auto transpose(const X& x) {
  return transposeSpin(transposeColor(x));
}

template <Tensor X>
auto traceSpin(const X& x) {
  return detail::operate<detail::Op::Trace, detail::kTraceSpin>(0, x);
}

template <Tensor X>
auto traceColor(const X& x) {
  return detail::operate<detail::Op::Trace, detail::kTraceColour>(0, x);
}

template <Tensor X>
auto trace(const X& x) {
  return detail::operate<detail::Op::Trace, detail::kTraceBoth>(0, x);
}

template <Tensor X>
auto realTrace(const X& x) {
  return real(trace(x));
}

template <Tensor X>
auto imagTrace(const X& x) {
  return imag(trace(x));
}

/// The sum of conj(a) b over spin and colour, in double precision.
template <Tensor A, Tensor B>
auto localInnerProduct(const A& a, const B& b) {
  return detail::operate<detail::Op::Inner>(0, a, b);
}

template <Tensor A, Tensor B>
auto localInnerProductReal(const A& a, const B& b) {
  return detail::operate<detail::Op::Inner, detail::kInnerReal>(0, a, b);
}

template <Tensor X>
auto localNorm2(const X& x) {
  return localInnerProductReal(x, x);
}

/// The sum over colour only. Two spin vectors give the matrix conj(a_i) b_j, and two spin matrices
/// the product adj(a) b.
template <Tensor A, Tensor B>
auto localColorInnerProduct(const A& a, const B& b) {
  using detail::evaluate, detail::Op;
  constexpr auto kInner = detail::kResultOf<Op::Inner, detail::kInnerComplex, A, B>;
  constexpr auto kType = detail::typeOf<A>().withWord(detail::Word::F64);
  if constexpr (!kInner.valid() || !kType.spin.matrix()) {
    return detail::operate<Op::Inner, detail::kInnerOverColour>(0, a, b);
  } else if constexpr (!kType.colour.vector()) {
    return traceColor(adj(evaluate<kType>(Op::Convert, 0, a)) * b);
  } else {
    const auto term = [&](int colour) {
      return adj(evaluate<kType.withColour({})>(Op::Convert, 0, peekColor(a, colour))) *
             peekColor(b, colour);
    };
    auto total = term(0);
    for (int colour = 1; colour < kType.colour.size; ++colour) total = total + term(colour);
    return total;
  }
}

/// a_i conj(b_j), at each level where both are vectors.
template <Tensor A, Tensor B>
auto outerProduct(const A& a, const B& b) {
  return detail::operate<detail::Op::Outer>(0, a, b);
}

/// The Hermitian matrix with x's lower triangle, taking spin and colour as one index, spin slower.
/// It reads only that triangle.
template <Tensor X>
auto hermitian(const X& x) {
  return detail::operate<detail::Op::Hermitian>(0, x);
}

/// The inverse of hermitian(x), by L D L^dagger without pivoting: meant for definite matrices.
template <Tensor X>
auto inverseHermitian(const X& x) {
  return detail::operate<detail::Op::InverseHermitian>(0, x);
}

}  // namespace latjit
