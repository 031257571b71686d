// Sums, products, adjoints, traces and inner products, of fields and of host values alike.
#pragma once

#include <latjit/dsl/scalar.h>

namespace latjit {
namespace detail {

template <class A, class B>
constexpr SiteType combined(Level (*rule)(Level, Level)) {
  return combine(typeOf<A, B>(), typeOf<B, A>(), rule);
}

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

template <Op kOp, SiteType kResult, class A, class B>
auto arithmetic(const A& a, const B& b) {
  constexpr bool kPlainDivisor = !typeOf<B, A>().complex && isFloat(kResult.word);
  if constexpr (!LatticeValue<A> && !LatticeValue<B> && kResult.scalar() &&
                (kOp != Op::Div || kPlainDivisor)) {
    return hostArithmetic<kOp, kResult>(lift<B>(a), lift<A>(b));
  } else {
    return evaluate<onlyIf(kResult.word != Word::Bool, kResult)>(kOp, 0, lift<B>(a), lift<A>(b));
  }
}

/// For operations that give one part of a host number, or its negative, in each part.
template <SiteType kResult, Tensor X, class Inline>
auto rearranged(Op op, const X& x, Inline parts) {
  if constexpr (HostValue<X> && kResult.scalar()) {
    Parts<WordOf<kResult.word>> number(x);
    parts(number.re, number.im);
    OScalar<SiteOf<kResult>> result;
    result.words()[0] = number.re;
    if constexpr (kResult.complex) result.words()[1] = number.im;
    return result;
  } else {
    return evaluate<kResult>(op, 0, x);
  }
}

template <class A, class B>
constexpr SiteType innerType() {
  return combined<A, B>(innerLevel).withWord(Word::F64);
}

}  // namespace detail

template <class A, class B>
  requires Operands<A, B>
auto operator+(const A& a, const B& b) {
  constexpr auto kResult = detail::combined<A, B>(detail::sumLevel);
  if constexpr (kResult.valid()) {
    return detail::arithmetic<detail::Op::Add, kResult>(a, b);
  } else {
    return detail::CannotAddOrSubtract<detail::kName<A, B>, detail::kName<B, A>>();
  }
}

template <class A, class B>
  requires Operands<A, B>
auto operator-(const A& a, const B& b) {
  constexpr auto kResult = detail::combined<A, B>(detail::sumLevel);
  if constexpr (kResult.valid()) {
    return detail::arithmetic<detail::Op::Sub, kResult>(a, b);
  } else {
    return detail::CannotAddOrSubtract<detail::kName<A, B>, detail::kName<B, A>>();
  }
}

template <class A, class B>
  requires Operands<A, B>
auto operator*(const A& a, const B& b) {
  constexpr auto kResult = detail::combined<A, B>(detail::productLevel);
  if constexpr (kResult.valid()) {
    return detail::arithmetic<detail::Op::Mul, kResult>(a, b);
  } else {
    return detail::CannotMultiply<detail::kName<A, B>, detail::kName<B, A>>();
  }
}

/// By a scalar. An integer divided by 0 is 0.
template <class A, class B>
  requires Operands<A, B>
auto operator/(const A& a, const B& b) {
  constexpr auto kProduct = detail::combined<A, B>(detail::productLevel);
  constexpr auto kResult = onlyIf(detail::typeOf<B, A>().scalar(), kProduct);
  if constexpr (kResult.valid()) {
    return detail::arithmetic<detail::Op::Div, kResult>(a, b);
  } else {
    return detail::CannotDivide<detail::kName<A, B>, detail::kName<B, A>>();
  }
}

template <Tensor X>
auto operator-(const X& x) {
  return detail::rearranged<detail::typeOf<X>()>(detail::Op::Neg, x, [](auto& re, auto& im) {
    re = -re;
    im = -im;
  });
}

template <Tensor X>
auto operator+(const X& x) {
  return detail::rearranged<detail::typeOf<X>()>(detail::Op::Convert, x, [](auto&, auto&) {});
}

template <Tensor X>
auto conj(const X& x) {
  return detail::rearranged<detail::typeOf<X>()>(detail::Op::Conj, x,
                                                 [](auto&, auto& im) { im = -im; });
}

/// Of a vector: its conjugate.
template <Tensor X>
auto adj(const X& x) {
  return detail::rearranged<detail::typeOf<X>()>(detail::Op::Adj, x,
                                                 [](auto&, auto& im) { im = -im; });
}

template <Tensor X>
auto real(const X& x) {
  return detail::rearranged<detail::typeOf<X>().withComplex(false)>(detail::Op::RealPart, x,
                                                                    [](auto&, auto&) {});
}

template <Tensor X>
auto imag(const X& x) {
  return detail::rearranged<detail::typeOf<X>().withComplex(false)>(
      detail::Op::ImagPart, x, [](auto& re, auto& im) { re = im; });
}

template <Tensor X>
auto timesI(const X& x) {
  return detail::rearranged<detail::typeOf<X>().withComplex(true)>(
      detail::Op::TimesI, x, [](auto& re, auto& im) { im = std::exchange(re, -im); });
}

template <Tensor X>
auto timesMinusI(const X& x) {
  return detail::rearranged<detail::typeOf<X>().withComplex(true)>(
      detail::Op::TimesMinusI, x, [](auto& re, auto& im) { re = std::exchange(im, -re); });
}

template <Operand A, Operand B>
auto cmplx(const A& re, const B& im) {
  constexpr auto kRe = detail::typeOf<A, B>();
  constexpr auto kIm = detail::typeOf<B, A>();
  constexpr auto kPart = kRe.withWord(promote(kRe.word, kIm.word));
  constexpr auto kResult =
      onlyIf(!kRe.complex && kIm.withWord(kRe.word) == kRe, kPart.withComplex(true));
  if constexpr (!LatticeValue<A> && !LatticeValue<B> && kResult.scalar()) {
    OScalar<detail::SiteOf<kResult>> result = detail::lift<B>(re);
    result.words()[1] = toWordType(detail::lift<A>(im));
    return result;
  } else {
    return detail::evaluate<kResult>(detail::Op::Cmplx, 0, detail::lift<B>(re),
                                     detail::lift<A>(im));
  }
}

template <Tensor X>
auto transposeSpin(const X& x) {
  return detail::evaluate<detail::typeOf<X>()>(detail::Op::TransposeSpin, 0, x);
}

template <Tensor X>
auto transposeColor(const X& x) {
  return detail::evaluate<detail::typeOf<X>()>(detail::Op::TransposeColour, 0, x);
}

template <Tensor X>
auto transpose(const X& x) {
  return transposeSpin(transposeColor(x));
}

template <Tensor X>
auto traceSpin(const X& x) {
  constexpr auto kType = detail::typeOf<X>();
  return detail::evaluate<kType.withSpin(traceLevel(kType.spin))>(detail::Op::Trace, 0, x);
}

template <Tensor X>
auto traceColor(const X& x) {
  constexpr auto kType = detail::typeOf<X>();
  return detail::evaluate<kType.withColour(traceLevel(kType.colour))>(detail::Op::Trace, 0, x);
}

template <Tensor X>
auto trace(const X& x) {
  constexpr auto kType = detail::typeOf<X>();
  constexpr auto kResult =
      kType.withSpin(traceLevel(kType.spin)).withColour(traceLevel(kType.colour));
  return detail::evaluate<kResult>(detail::Op::Trace, 0, x);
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
  return detail::evaluate<detail::innerType<A, B>()>(detail::Op::Inner, 0, a, b);
}

template <Tensor A, Tensor B>
auto localInnerProductReal(const A& a, const B& b) {
  return detail::evaluate<detail::innerType<A, B>().withComplex(false)>(detail::Op::Inner, 0, a, b);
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
  constexpr auto kInner = detail::innerType<A, B>();
  constexpr auto kType = detail::typeOf<A>().withWord(detail::Word::F64);
  if constexpr (!kInner.valid() || !kType.spin.matrix()) {
    constexpr auto kSpin = detail::combined<A, B>(detail::outerLevel).spin;
    return evaluate<kInner.withSpin(kSpin)>(Op::Inner, 0, a, b);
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
  return detail::evaluate<detail::combined<A, B>(detail::outerLevel)>(detail::Op::Outer, 0, a, b);
}

/// The Hermitian matrix with x's lower triangle, taking spin and colour as one index, spin slower.
/// It reads only that triangle.
template <Tensor X>
auto hermitian(const X& x) {
  constexpr auto kType = detail::typeOf<X>();
  constexpr bool kSquare = !kType.spin.vector() && !kType.colour.vector() && !kType.looped();
  return detail::evaluate<onlyIf(kSquare, kType)>(detail::Op::Hermitian, 0, x);
}

/// The inverse of hermitian(x), by L D L^dagger without pivoting: meant for definite matrices.
template <Tensor X>
auto inverseHermitian(const X& x) {
  using Result = decltype(hermitian(x));
  return detail::evaluate<detail::typeOf<Result>()>(detail::Op::InverseHermitian, 0, x);
}

}  // namespace latjit
