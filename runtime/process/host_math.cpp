// The C library's mathematical functions, and the compiler's complex arithmetic, with the same bits
// on every processor. The system's own use fused multiply-adds where there are any, and then differ
// in the last bit, which is enough to send a Markov chain another way.
//
// These have the same symbols, but hidden: they serve all of liblatjit.so, and nothing outside it.
// They work in quadruple precision, which is software everywhere, and so take about a microsecond.
// The test `processors` finds any function that is missing here.

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
namespace latjit::detail::host_math {

#if defined(__aarch64__)
using Quad = long double;
#else
using Quad = __float128;
#endif
using CComplex = __complex__ double;

#define LATJIT_REPLACES(symbol, result, name, ...)                         \
  [[gnu::visibility("hidden")]] result name(__VA_ARGS__) __asm__(#symbol); \
  result name(__VA_ARGS__)

#define LATJIT_IN_QUAD(name)                     \
  Quad name##InQuad(Quad) __asm__(#name "f128"); \
  LATJIT_REPLACES(name, double, name, double x) { return static_cast<double>(name##InQuad(x)); }

#define LATJIT_IN_QUAD_OF_TWO(name)                         \
  Quad name##InQuad(Quad, Quad) __asm__(#name "f128");      \
  LATJIT_REPLACES(name, double, name, double x, double y) { \
    return static_cast<double>(name##InQuad(x, y));         \
  }

LATJIT_IN_QUAD(acos)
LATJIT_IN_QUAD(acosh)
LATJIT_IN_QUAD(asin)
LATJIT_IN_QUAD(asinh)
LATJIT_IN_QUAD(atan)
LATJIT_IN_QUAD(cbrt)
LATJIT_IN_QUAD(cos)
LATJIT_IN_QUAD(cosh)
LATJIT_IN_QUAD(exp)
LATJIT_IN_QUAD(exp2)
LATJIT_IN_QUAD(expm1)
LATJIT_IN_QUAD(log)
LATJIT_IN_QUAD(log10)
LATJIT_IN_QUAD(log1p)
LATJIT_IN_QUAD(log2)
LATJIT_IN_QUAD(sin)
LATJIT_IN_QUAD(sinh)
LATJIT_IN_QUAD(tan)
LATJIT_IN_QUAD(tanh)
LATJIT_IN_QUAD_OF_TWO(atan2)
LATJIT_IN_QUAD_OF_TWO(hypot)
LATJIT_IN_QUAD_OF_TWO(pow)

Quad sqrtInQuad(Quad) __asm__("sqrtf128");

namespace {

CComplex rounded(Quad re, Quad im) {
  return CComplex{static_cast<double>(re), static_cast<double>(im)};
}

}  // namespace

LATJIT_REPLACES(sincos, void, sineAndCosine, double x, double* sine, double* cosine) {
  *sine = static_cast<double>(sinInQuad(x));
  *cosine = static_cast<double>(cosInQuad(x));
}

LATJIT_REPLACES(cabs, double, modulus, CComplex z) {
  return static_cast<double>(hypotInQuad(__real__ z, __imag__ z));
}

LATJIT_REPLACES(cexp, CComplex, complexExp, CComplex z) {
  const Quad size = expInQuad(__real__ z);
  return rounded(size * cosInQuad(__imag__ z), size * sinInQuad(__imag__ z));
}

LATJIT_REPLACES(csqrt, CComplex, complexRoot, CComplex z) {
  const double x = __real__ z;
  const double y = __imag__ z;
  const Quad larger = sqrtInQuad((hypotInQuad(x, y) + __builtin_fabs(x)) / 2);
  if (larger == 0) return CComplex{0, y};
  if (x >= 0) return rounded(larger, y / (2 * larger));
  return rounded(__builtin_fabs(y) / (2 * larger), larger * __builtin_copysign(1, y));
}

/// (a + i b) / (c + i d)
LATJIT_REPLACES(__divdc3, CComplex, quotient, double a, double b, double c, double d) {
  const auto times = [](Quad x, Quad y) { return x * y; };  // exact
  const Quad norm = times(c, c) + times(d, d);
  if (norm == 0) return CComplex{a / c, b / c};
  return rounded((times(a, c) + times(b, d)) / norm, (times(b, c) - times(a, d)) / norm);
}

/// (a + i b) (c + i d), as an optimising compiler writes it in place of the call.
LATJIT_REPLACES(__muldc3, CComplex, product, double a, double b, double c, double d) {
  return CComplex{a * c - b * d, a * d + b * c};
}

}  // namespace latjit::detail::host_math
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)
