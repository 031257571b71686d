// Arithmetic on the parts of a site, such as `f.elem(i).elem(spin).elem(colour)`, for loops on the
// host. It follows the rules of the language, and keeps the levels that its operands have.
#pragma once

#include <latjit/qdp/names.h>

#include <bit>
#include <ostream>

// The parts are latjit's types, so a call finds these from any namespace.
namespace latjit {
namespace detail {

/// How many levels, of spin and colour, stand outside the numbers.
template <class T>
inline constexpr int kLevelsOf = -1;
template <class W>
inline constexpr int kLevelsOf<RScalar<W>> = 0;
template <class W>
inline constexpr int kLevelsOf<RComplex<W>> = 0;
template <class T>
inline constexpr int kLevelsOf<PScalar<T>> = kLevelsOf<T> + 1;
template <template <class, int> class Level, class T, int N>
  requires(kLevelsOf<T> >= 0)
inline constexpr int kLevelsOf<Level<T, N>> = kLevelsOf<T> + 1;

template <class T>
concept SitePart = kLevelsOf<T> >= 0;
template <class T>
concept SiteNumber = kLevelsOf<T> == 0;

template <SitePart T>
auto asValue(const T& part) {
  return std::bit_cast<OScalar<SiteOf<kSite<T>>>>(part);
}

/// The value's part that has as many levels as the deepest of `Like`.
template <class... Like, class T>
auto asPart(const OScalar<T>& value) {
  if constexpr (((kLevelsOf<Like> == 2) || ...)) {
    return value.elem();
  } else if constexpr (((kLevelsOf<Like> == 1) || ...)) {
    return value.elem().elem();
  } else {
    return value.elem().elem().elem();
  }
}

}  // namespace detail

template <detail::SitePart T>
T operator*(const Gamma& gamma, const T& site) {
  return (gamma * detail::asValue(site)).elem();
}

template <detail::SitePart T>
void zero_rep(T& part) {
  part = T{};
}
template <Tensor X>
void zero_rep(X& x) {
  x = zero;
}

template <detail::SitePart T>
std::ostream& operator<<(std::ostream& out, const T& part) {
  return out << detail::asValue(part);
}

// Numbers are written out, since inner loops consist of them.
// clang-format off
#define LATJIT_NUMBERS(Result, op, Left, Right, ...)              \
  template <class A, class B>                                     \
  auto operator op(const Left<A>& a, const Right<B>& b) {         \
    return Result<std::common_type_t<A, B>>(__VA_ARGS__);         \
  }
LATJIT_NUMBERS(RScalar, +, RScalar, RScalar, a.value + b.value)
LATJIT_NUMBERS(RScalar, -, RScalar, RScalar, a.value - b.value)
LATJIT_NUMBERS(RScalar, *, RScalar, RScalar, a.value * b.value)
LATJIT_NUMBERS(RScalar, /, RScalar, RScalar, a.value / b.value)
LATJIT_NUMBERS(RComplex, +, RComplex, RComplex, a.re + b.re, a.im + b.im)
LATJIT_NUMBERS(RComplex, -, RComplex, RComplex, a.re - b.re, a.im - b.im)
LATJIT_NUMBERS(RComplex, *, RComplex, RComplex, a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
LATJIT_NUMBERS(RComplex, *, RComplex, RScalar, a.re * b.value, a.im * b.value)
LATJIT_NUMBERS(RComplex, *, RScalar, RComplex, a.value * b.re, a.value * b.im)
#undef LATJIT_NUMBERS

template <class W> RComplex<W> conj(const RComplex<W>& z) { return {z.re, -z.im}; }
template <class W> RComplex<W> adj(const RComplex<W>& z) { return conj(z); }

// All else goes through host values.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LATJIT_BINARY(name, ...)                               \
  template <detail::SitePart A, detail::SitePart B>            \
  auto name(const A& left, const B& right) {                   \
    const auto a = detail::asValue(left);                      \
    const auto b = detail::asValue(right);                     \
    return detail::asPart<A, B>(__VA_ARGS__);                  \
  }
#define LATJIT_ARITHMETIC(op)                                  \
  LATJIT_BINARY(operator op, a op b)                           \
  template <detail::SitePart A, detail::SitePart B>            \
  A& operator op##=(A& a, const B& b) {                        \
    if constexpr (detail::SiteNumber<A>) return a = a op b;    \
    else return a = detail::asPart<A>(decltype(detail::asValue(a))(detail::asValue(a op b))); \
  }
#define LATJIT_UNARY(name, call)                               \
  template <detail::SitePart T>                                \
  auto name(const T& part) { return detail::asPart<T>(call(detail::asValue(part))); }
#define LATJIT_FUNCTION(name) LATJIT_UNARY(name, name)
// NOLINTEND(bugprone-macro-parentheses)
LATJIT_ARITHMETIC(+) LATJIT_ARITHMETIC(-) LATJIT_ARITHMETIC(*) LATJIT_ARITHMETIC(/)
LATJIT_BINARY(cmplx, cmplx(a, b))
LATJIT_BINARY(outerProduct, outerProduct(a, b))
LATJIT_BINARY(localInnerProduct, localInnerProduct(a, b))
LATJIT_UNARY(operator-, -)
LATJIT_FUNCTION(conj) LATJIT_FUNCTION(adj) LATJIT_FUNCTION(real) LATJIT_FUNCTION(imag)
LATJIT_FUNCTION(timesI) LATJIT_FUNCTION(timesMinusI) LATJIT_FUNCTION(trace)
LATJIT_FUNCTION(realTrace) LATJIT_FUNCTION(imagTrace) LATJIT_FUNCTION(localNorm2)
LATJIT_FUNCTION(sqrt) LATJIT_FUNCTION(fabs) LATJIT_FUNCTION(exp) LATJIT_FUNCTION(log)
LATJIT_FUNCTION(sin) LATJIT_FUNCTION(cos) LATJIT_FUNCTION(acos)
#undef LATJIT_BINARY
#undef LATJIT_ARITHMETIC
#undef LATJIT_UNARY
#undef LATJIT_FUNCTION
// clang-format on

}  // namespace latjit

namespace QDP {
using latjit::zero_rep;
}
