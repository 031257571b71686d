// Comparisons, logic, integer operations and mathematical functions of real scalars, and `where`.
// In kernels the functions are within 2 ulp and give the same bits on every back end; on host
// values they are the C++ library's.
#pragma once

#include <latjit/dsl/algebra.h>

#include <cmath>

namespace latjit {
namespace detail {

/// `host` is the operation on two words of the operands' common type.
template <Op kOp, class A, class B, class Host>
auto scalarFunction(const A& a, const B& b, Host host) {
  constexpr SiteType kResult = kResultOf<kOp, 0, A, B>;
  static_assert(kResult.valid(),
                "this operation needs real scalars of another kind: see the manual");
  if constexpr (LatticeValue<A> || LatticeValue<B>) {
    return operate<kOp>(0, asTensor(a, b), asTensor(b, a));
  } else {
    using W = WordOf<promote(typeOf<A, B>().word, typeOf<B, A>().word)>;
    return OScalar<SiteOf<kResult>>(host(Parts<W>(asTensor(a, b)).re, Parts<W>(asTensor(b, a)).re));
  }
}

template <Op kOp, Tensor X, class Host>
auto scalarFunction(const X& x, Host host) {
  static_assert(kResultOf<kOp, 0, X>.valid(),
                "this operation needs a real scalar of another kind: see the manual");
  if constexpr (LatticeValue<X>) {
    return operate<kOp>(0, x);
  } else {
    return X(host(toWordType(x)));
  }
}

void checkBoolean(SiteType type);

template <Tensor X>
const X& asBoolean(const X& x) {
  static_assert(kAny<X> || typeOf<X>() == SiteType{Word::Bool}, "&&, || and ! need Booleans");
  if constexpr (kAny<X>) checkBoolean(typeOfValue(x));
  return x;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

/// `where`, in which only `b` may be `zero`.
template <Tensor M, class A, class B>
auto chosen(int imm, const M& mask, const A& a, const B& b) {
  constexpr bool kZero = std::is_same_v<B, Zero>;
  using Other = std::conditional_t<kZero, A, B>;
  constexpr SiteType kResult =
      resultType(Op::Where, 0, {typeOf<M>(), typeOf<A, Other>(), typeOf<Other, A>()}).type;
  if constexpr (kAny<M, A, Other> && kZero) {
    return operate<Op::Where>(imm, mask, asTensor(a, a), AnyExpr(nodeAs<AnySite>(zero)));
  } else if constexpr (kAny<M, A, Other>) {
    return operate<Op::Where>(imm, mask, asTensor(a, b), asTensor(b, a));
  } else {
    static_assert(kResult.valid(), "`where` needs a Boolean mask and two values of one shape");
    using T = SiteOf<kResult>;
    if constexpr (LatticeValue<M> || LatticeValue<A> || LatticeValue<B>) {
      return Expr<T>(apply(Op::Where, kResult, imm, nodeOf(mask), nodeAs<T>(a), nodeAs<T>(b)));
    } else {
      return toBool(mask) ? OScalar<T>(a) : OScalar<T>(b);
    }
  }
}

}  // namespace detail

#define LATJIT_BINARY(name, op, onHost)                                                         \
  template <class A, class B>                                                                   \
    requires Operands<A, B>                                                                     \
  auto name(const A& a, const B& b) {                                                           \
    return detail::scalarFunction<detail::Op::op>(a, b, [](auto x, auto y) { return onHost; }); \
  }

#define LATJIT_UNARY(name, op, onHost)                                               \
  template <Tensor X>                                                                \
  auto name(const X& a) {                                                            \
    return detail::scalarFunction<detail::Op::op>(a, [](auto x) { return onHost; }); \
  }

// clang-format off
LATJIT_BINARY(operator<, Less, x < y)
LATJIT_BINARY(operator<=, LessEqual, x <= y)
LATJIT_BINARY(operator==, Equal, x == y)
LATJIT_BINARY(operator!=, NotEqual, x != y)
LATJIT_BINARY(operator&, And, x & y)
LATJIT_BINARY(operator|, Or, x | y)
LATJIT_BINARY(operator^, Xor, x ^ y)
LATJIT_BINARY(operator%, Rem, y == 0 ? x : y == -1 ? 0 : x % y)
LATJIT_BINARY(operator<<, Shl, x << (y & 31))
LATJIT_BINARY(operator>>, Shr, x >> (y & 31))
LATJIT_BINARY(pow, Pow, std::pow(x, y))
LATJIT_BINARY(atan2, Atan2, std::atan2(x, y))
LATJIT_BINARY(fmod, Fmod, std::fmod(x, y))
LATJIT_BINARY(ldexp, Ldexp, std::ldexp(x, static_cast<int>(y)))

LATJIT_UNARY(fabs, Fabs, std::abs(x))
LATJIT_UNARY(sqrt, Sqrt, std::sqrt(x))
LATJIT_UNARY(floor, Floor, std::floor(x))
LATJIT_UNARY(ceil, Ceil, std::ceil(x))
LATJIT_UNARY(exp, Exp, std::exp(x))
LATJIT_UNARY(log, Log, std::log(x))
LATJIT_UNARY(log10, Log10, std::log10(x))
LATJIT_UNARY(sin, Sin, std::sin(x))
LATJIT_UNARY(cos, Cos, std::cos(x))
LATJIT_UNARY(tan, Tan, std::tan(x))
LATJIT_UNARY(asin, Asin, std::asin(x))
LATJIT_UNARY(acos, Acos, std::acos(x))
LATJIT_UNARY(atan, Atan, std::atan(x))
LATJIT_UNARY(sinh, Sinh, std::sinh(x))
LATJIT_UNARY(cosh, Cosh, std::cosh(x))
LATJIT_UNARY(tanh, Tanh, std::tanh(x))

#undef LATJIT_BINARY
#undef LATJIT_UNARY

// Kernels have one operation for each of & | ~ and its logical twin, which needs Booleans.
template <class A, class B>
  requires Operands<A, B>
auto operator&&(const A& a, const B& b) {
  return detail::asBoolean(detail::asTensor(a, b)) & detail::asBoolean(detail::asTensor(b, a));
}

template <class A, class B>
  requires Operands<A, B>
auto operator||(const A& a, const B& b) {
  return detail::asBoolean(detail::asTensor(a, b)) | detail::asBoolean(detail::asTensor(b, a));
}

template <Tensor X>
auto operator!(const X& a) {
  return detail::scalarFunction<detail::Op::Not>(detail::asBoolean(a), [](auto x) { return !x; });
}

template <Tensor X>
auto operator~(const X& a) {
  static_assert(detail::typeOf<X>().word != detail::Word::Bool, "for a Boolean, write !");
  return detail::scalarFunction<detail::Op::Not>(a, [](auto x) { return ~x; });
}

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
  if constexpr (std::is_same_v<A, Zero>) {
    return where(!mask, b, a);
  } else {
    return detail::chosen(0, detail::asTensor<M>(mask), a, b);
  }
}

/// The same for a mask that is seldom true: where whole runs of sites do not need `a`, its loads
/// and arithmetic are skipped. Not for propagators.
template <LatticeValue M, LatticeValue A, LatticeValue B>
auto whereRarely(const M& mask, const A& a, const B& b) {
  static_assert(!detail::typeOf<decltype(where(mask, a, b))>().looped(),
                "use `where` for propagators");
  return detail::chosen(detail::kRarely, mask, a, b);
}

/// Copies `source` where the mask holds. The target may be `field[subset]`.
template <class Target, Operand M, class X>
void copymask(Target&& target, const M& mask, const X& source) {
  target = where(mask, source, detail::whole(target));
}

}  // namespace latjit
