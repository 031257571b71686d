// Exponentials, logarithms, powers and hyperbolic functions.
#include <numbers>
#include <vector>

#include "codegen/rules/elementary.h"
#include "codegen/rules/elementary/bits.h"
#include "codegen/rules/elementary/polynomial.h"
#include "codegen/rules/elementary/wide.h"

namespace latjit::ir {
namespace {

/// Beyond this, an exponential has overflowed or vanished.
constexpr double kExpLimit = 800;
/// Bounds s^2, where s = (m - 1) / (m + 1) for the significand m of `factor`.
constexpr double kLogRange = 0.02944;

/// 2^doublings e^x = 2^(doublings + k) e^r e^small, with x = k ln 2 + r + small.
Value scaledExp(const Wide& x, int doublings) {
  static const Polynomial series(11, -0.347, 0.347, [](int n) { return inverseFactorial(n + 2); });
  const Value bounded = clamp(x.hi, kExpLimit);
  const Value k = fma(bounded, f64(std::numbers::log2e), f64(kRounder)) - kRounder;
  const Value r = fma(-k, lnTwo().hi, bounded);  // exact
  const Value small = fma(-k, lnTwo().lo, x.lo);
  const Wide linear = exactSum(f64(1), r);
  const Value rest = fma(r * r, series(r), linear.lo);
  return timesPowerOfTwo(linear.hi + fma(small, linear.hi + rest, rest), k + doublings);
}

/// ln m = 2 atanh s is the sum of these times s^(2 n + 1).
Wide logCoefficient(int n) { return Wide{f64(2)} / Wide{f64(2 * n + 1)}; }

/// ln x to about 66 bits, for a positive finite x.
Wide wideLog(Value x) {
  constexpr int kWideTerms = 3;
  static const Polynomial series(7, 0, kLogRange,
                                 [](int n) { return logCoefficient(n + kWideTerms).hi.real(); });
  const auto [m, exponent] = factor(x);
  const Wide s = Wide{m - 1} / exactSum(f64(1), m);
  const Wide square = s * s;
  Wide sum{series(square.hi)};
  for (int n = kWideTerms - 1; n >= 0; --n) sum = orderedSum(logCoefficient(n), sum * square);
  return orderedSum(Wide{exponent} * lnTwo(), s * sum);
}

/// Completes a logarithm that is right for positive finite x.
Value withLogLimits(Value x, Value logarithm) {
  const Value limit =
      select(x == 0, constant(x.type, -kInfinity), select(x < 0, constant(x.type, kNan), x));
  return select(isPositiveAndFinite(x), logarithm, limit);
}

/// The coefficient of x^(2 n + 1) in tanh x, from tanh' = 1 - tanh^2.
double tanhCoefficient(int n) {
  std::vector<double> known{1};
  for (int next = 1; next <= n; ++next) {
    double square = 0;
    for (int i = 0; i < next; ++i) square += known[i] * known[next - 1 - i];
    known.push_back(-square / (2 * next + 1));
  }
  return known.back();
}

/// An odd function: x + x^3 series(x^2) where |x| < limit, and elsewhere `far`, its value at |x|.
Value oddFunction(Value x, double limit, const Polynomial& series, Value far) {
  const Value size = abs(x);
  const Value square = x * x;
  const Value near = fma(size, square * series(square), size);
  return flipSign(select(size < limit, near, far), bitsOf(x));
}

}  // namespace

Value exp(Value x) { return scaledExp({x}, 0); }

Value log(Value x) {
  static const Polynomial series(7, 0, kLogRange,
                                 [](int n) { return logCoefficient(n + 1).hi.real(); });
  const auto [m, exponent] = factor(x);
  const Value excess = m - 1;
  const Value s = excess / (m + 1);
  const Value square = s * s;
  // 2 s = excess - s excess, so the rounding of s touches only a small part of the sum.
  const Value rest = fma(s, fma(square, series(square), -excess), exponent * lnTwo().lo);
  return withLogLimits(x, fma(exponent, lnTwo().hi, excess + rest));
}

Value singleLog(Value x) {
  constexpr int kBits = std::numeric_limits<float>::digits - 1;
  constexpr float kLnTwoHigh = 0x1.62e4p-1;  // short, so that its multiples are exact
  const auto single = [](double number) { return constant(Type::F32, number); };
  const Value subnormal = x < std::numeric_limits<float>::min();
  const Value least = bitcast(single(std::numbers::sqrt2 / 2), Type::I32);
  const Value bits = bitcast(select(subnormal, x * (1 << kBits), x), Type::I32) - least;
  const Value m = bitcast((bits & ((1 << kBits) - 1)) + least, Type::F32);
  const Value exponent =
      convert((bits >> kBits) - select(subnormal, i32(kBits), i32(0)), Type::F32);

  const Value excess = m - 1;
  const Value s = excess / (m + 1);
  const Value square = s * s;
  Value series = single(2.0 / 9);
  for (int n = 7; n > 1; n -= 2) series = fma(series, square, single(2.0 / n));
  const Value rest =
      fma(s, fma(square, series, -excess), exponent * (std::numbers::ln2 - kLnTwoHigh));
  return withLogLimits(x, fma(exponent, single(kLnTwoHigh), excess + rest));
}

Value log10(Value x) {
  static const Wide log10OfE = Wide{f64(1)} / wideLog(f64(10));
  return withLogLimits(x, (wideLog(x) * log10OfE).rounded());
}

Value pow(Value x, Value y) {
  const Value size = abs(x);
  const Wide logarithm = wideLog(size);
  Wide exponent = Wide{y} * Wide{withLogLimits(size, logarithm.hi), logarithm.lo};
  exponent.lo = select(abs(exponent.hi) < kExpLimit, exponent.lo, f64(0));
  const Value one = (y == 0) | (size == 1);
  const Value magnitude = select(one, f64(1), scaledExp(exponent, 0));

  const Value whole = floor(y) == y;
  const Value odd = whole & (floor(y * 0.5) != y * 0.5);
  const Value undefined = isPositiveAndFinite(-x) & !whole;
  return select(undefined, f64(kNan), select(odd, flipSign(magnitude, bitsOf(x)), magnitude));
}

Value sinh(Value x) {
  static const Polynomial series(7, 0, 1, [](int n) { return inverseFactorial(2 * n + 3); });
  const Value half = scaledExp({abs(x)}, -1);
  return oddFunction(x, 1, series, half - 0.25 / half);
}

Value cosh(Value x) {
  const Value half = scaledExp({abs(x)}, -1);
  return half + 0.25 / half;
}

Value tanh(Value x) {
  constexpr double kNear = 0.75;
  static const Polynomial series(13, 0, kNear * kNear,
                                 [](int n) { return tanhCoefficient(n + 1); });
  return oddFunction(x, kNear, series, 1 - 2 / (exp(2 * abs(x)) + 1));
}

}  // namespace latjit::ir
