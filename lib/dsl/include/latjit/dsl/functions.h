// Comparisons, logic, integer operations and mathematical functions of real scalars, and `where`.
// In kernels the functions are within 2 ulp and give the same bits on every back end; on host
// values they are the C++ library's.
#pragma once

#include <latjit/dsl/algebra.h>

#include <cmath>

namespace latjit {
namespace detail {

/// `host` is the operation on two words of the operands' common type.
template <Op kOp, Word kLeast, Word kMost, bool kCompares, class A, class B, class Host>
auto scalarFunction(const A& a, const B& b, Host host) {
  constexpr SiteType kBoth = combined<A, B>(sumLevel);
  static_assert(kBoth.realScalar() && kBoth.word >= kLeast && kBoth.word <= kMost,
                "this operation needs real scalars of another kind: see docs/language.md");
  constexpr SiteType kResult{kCompares ? Word::Bool : kBoth.word};
  if constexpr (LatticeValue<A> || LatticeValue<B>) {
    return evaluate<kResult>(kOp, 0, lift<B>(a), lift<A>(b));
  } else {
    using W = WordOf<kBoth.word>;
    return OScalar<SiteOf<kResult>>(host(Parts<W>(lift<B>(a)).re, Parts<W>(lift<A>(b)).re));
  }
}

template <Op kOp, Word kLeast, Word kMost, Tensor X, class Host>
auto scalarFunction(const X& x, Host host) {
  constexpr SiteType kType = typeOf<X>();
  static_assert(kType.realScalar() && kType.word >= kLeast && kType.word <= kMost,
                "this operation needs a real scalar of another kind: see docs/language.md");
  if constexpr (LatticeValue<X>) {
    return evaluate<kType>(kOp, 0, x);
  } else {
    return X(host(toWordType(x)));
  }
}

}  // namespace detail

#define LATJIT_BINARY(name, op, least, most, compares, onHost)                             \
  template <class A, class B>                                                              \
    requires Operands<A, B>                                                                \
  auto name(const A& a, const B& b) {                                                      \
    return detail::scalarFunction<detail::Op::op, detail::Word::least, detail::Word::most, \
                                  compares>(a, b, [](auto x, auto y) { return onHost; });  \
  }

#define LATJIT_UNARY(name, op, least, most, onHost)                                         \
  template <Tensor X>                                                                       \
  auto name(const X& a) {                                                                   \
    return detail::scalarFunction<detail::Op::op, detail::Word::least, detail::Word::most>( \
        a, [](auto x) { return onHost; });                                                  \
  }

// clang-format off
LATJIT_BINARY(operator<, Less, I32, F64, true, x < y)
LATJIT_BINARY(operator<=, LessEqual, I32, F64, true, x <= y)
LATJIT_BINARY(operator==, Equal, Bool, F64, true, x == y)
LATJIT_BINARY(operator!=, NotEqual, Bool, F64, true, x != y)
LATJIT_BINARY(operator&&, And, Bool, Bool, false, x && y)
LATJIT_BINARY(operator||, Or, Bool, Bool, false, x || y)
LATJIT_BINARY(operator&, And, Bool, I32, false, x & y)
LATJIT_BINARY(operator|, Or, Bool, I32, false, x | y)
LATJIT_BINARY(operator^, Xor, Bool, I32, false, x ^ y)
LATJIT_BINARY(operator%, Rem, I32, I32, false, y == 0 ? x : y == -1 ? 0 : x % y)
LATJIT_BINARY(operator<<, Shl, I32, I32, false, x << (y & 31))
LATJIT_BINARY(operator>>, Shr, I32, I32, false, x >> (y & 31))
LATJIT_BINARY(pow, Pow, F32, F64, false, std::pow(x, y))
LATJIT_BINARY(atan2, Atan2, F32, F64, false, std::atan2(x, y))
LATJIT_BINARY(fmod, Fmod, F32, F64, false, std::fmod(x, y))
LATJIT_BINARY(ldexp, Ldexp, F32, F64, false, std::ldexp(x, static_cast<int>(y)))

LATJIT_UNARY(operator!, Not, Bool, Bool, !x)
LATJIT_UNARY(operator~, Not, I32, I32, ~x)
LATJIT_UNARY(fabs, Fabs, I32, F64, std::abs(x))
LATJIT_UNARY(sqrt, Sqrt, F32, F64, std::sqrt(x))
LATJIT_UNARY(floor, Floor, F32, F64, std::floor(x))
LATJIT_UNARY(ceil, Ceil, F32, F64, std::ceil(x))
LATJIT_UNARY(exp, Exp, F32, F64, std::exp(x))
LATJIT_UNARY(log, Log, F32, F64, std::log(x))
LATJIT_UNARY(log10, Log10, F32, F64, std::log10(x))
LATJIT_UNARY(sin, Sin, F32, F64, std::sin(x))
LATJIT_UNARY(cos, Cos, F32, F64, std::cos(x))
LATJIT_UNARY(tan, Tan, F32, F64, std::tan(x))
LATJIT_UNARY(asin, Asin, F32, F64, std::asin(x))
LATJIT_UNARY(acos, Acos, F32, F64, std::acos(x))
LATJIT_UNARY(atan, Atan, F32, F64, std::atan(x))
LATJIT_UNARY(sinh, Sinh, F32, F64, std::sinh(x))
LATJIT_UNARY(cosh, Cosh, F32, F64, std::cosh(x))
LATJIT_UNARY(tanh, Tanh, F32, F64, std::tanh(x))

#undef LATJIT_BINARY
#undef LATJIT_UNARY

template <class A, class B>
  requires Operands<A, B>
auto operator>(const A& a, const B& b) {
  return b < a;
}
// clang-format on

template <class A, class B>
  requires Operands<A, B>
auto operator>=(const A& a, const B& b) {
  return b <= a;
}

/// a b + c, rounded once. Other products and sums of scalars are rounded each by itself.
template <Operand A, Operand B, Operand C>
  requires LatticeValue<A>
auto fma(const A& a, const B& b, const C& c) {
  using T = typename decltype(a * b + c)::Site;
  static_assert(detail::kSite<T>.realScalar() && isFloat(detail::kSite<T>.word),
                "fma needs real scalars");
  return Expr<T>(apply(detail::Op::Fma, detail::kSite<T>, 0, detail::nodeAs<T>(a),
                       detail::nodeAs<T>(b), detail::nodeAs<T>(c)));
}

/// A host value, `zero` or a formula, as a formula with the site type of `Field`.
template <class Field, detail::AssignableTo<typename Field::Site> X>
Expr<typename Field::Site> formulaOf(const X& x) {
  return Expr<typename Field::Site>(detail::nodeAs<typename Field::Site>(x));
}

/// At each site, `a` where the mask holds and `b` elsewhere. Either may be `zero`.
template <Operand M, class A, class B>
auto where(const M& mask, const A& a, const B& b) {
  static_assert(detail::typeOf<M>() == detail::SiteType{detail::Word::Bool},
                "the mask of `where` is a Boolean");
  if constexpr (std::is_same_v<A, Zero>) {
    return where(!mask, b, a);
  } else {
    using Other = std::conditional_t<std::is_same_v<B, Zero>, A, B>;
    constexpr auto kResult = detail::combined<A, Other>(detail::sumLevel);
    static_assert(kResult.valid(), "the two values of `where` need the same shape");
    using T = detail::SiteOf<kResult>;
    if constexpr (LatticeValue<M> || LatticeValue<A> || LatticeValue<B>) {
      return Expr<T>(apply(detail::Op::Where, kResult, 0, detail::nodeOf(detail::lift<M>(mask)),
                           detail::nodeAs<T>(a), detail::nodeAs<T>(b)));
    } else {
      return toBool(mask) ? OScalar<T>(a) : OScalar<T>(b);
    }
  }
}

/// The same for a mask that is seldom true: where whole runs of sites do not need `a`, its loads
/// and arithmetic are skipped. Not for propagators.
template <LatticeValue M, LatticeValue A, LatticeValue B>
auto whereRarely(const M& mask, const A& a, const B& b) {
  using T = typename decltype(where(mask, a, b))::Site;
  static_assert(!detail::kSite<T>.looped(), "use `where` for propagators");
  return Expr<T>(apply(detail::Op::Where, detail::kSite<T>, detail::kRarely, mask.node(),
                       detail::nodeAs<T>(a), detail::nodeAs<T>(b)));
}

/// Copies `source` where the mask holds. The target may be `field[subset]`.
template <class Target, Operand M, class X>
void copymask(Target&& target, const M& mask, const X& source) {
  target = where(mask, source, detail::whole(target));
}

}  // namespace latjit
