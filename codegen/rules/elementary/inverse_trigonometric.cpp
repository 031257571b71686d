// Inverse sine, cosine and tangent: each is a multiple of pi/4 plus a series at |t| <= 1/2.
#include "codegen/rules/elementary.h"
#include "codegen/rules/elementary/bits.h"
#include "codegen/rules/elementary/polynomial.h"
#include "codegen/rules/elementary/wide.h"

namespace latjit::ir {
namespace {

/// quadrants pi/2 + weight angle. Both products are exact for the few factors that occur.
Value offsetAngle(Value quadrants, Value weight, const Wide& angle) {
  const Wide sum = exactSum(quadrants * halfPi().hi, weight * angle.hi);
  return sum.hi + fma(weight, angle.lo, fma(quadrants, halfPi().lo, sum.lo));
}

/// The coefficient of x^(2 n + 1) in asin x.
double asinCoefficient(int n) {
  double odd = 1;
  double even = 1;
  for (int i = 1; i <= n; ++i) {
    odd *= 2 * i - 1;
    even *= 2 * i;
  }
  return odd / (even * (2 * n + 1));
}

Value isCentral(Value x) { return abs(x) <= 0.5; }

/// asin |x| for a central x. Otherwise asin sqrt((1 - |x|) / 2), which is half of acos |x|.
Wide reducedAsin(Value x) {
  static const Polynomial series(13, 0, 0.25, [](int n) { return asinCoefficient(n + 1); });
  const Value square = select(isCentral(x), x * x, fma(abs(x), f64(-0.5), f64(0.5)));
  const Value root = sqrt(square);
  const Value slope = fma(root, f64(2), f64(0x1p-1000));  // never zero
  const Wide t = select(isCentral(x), Wide{abs(x)}, Wide{root, fma(-root, root, square) / slope});
  return {t.hi, fma(t.hi * square, series(square), t.lo)};
}

}  // namespace

Value asin(Value x) {
  const Value quadrants = select(isCentral(x), f64(0), f64(1));
  const Value weight = select(isCentral(x), f64(1), f64(-2));
  return flipSign(offsetAngle(quadrants, weight, reducedAsin(x)), bitsOf(x));
}

Value acos(Value x) {
  const Value quadrants = select(isCentral(x), f64(1), select(x < 0, f64(2), f64(0)));
  const Value weight = flipSign(select(isCentral(x), f64(-1), f64(2)), bitsOf(x));
  return offsetAngle(quadrants, weight, reducedAsin(x));
}

Value atan(Value x) { return atan2(x, f64(1)); }

Value atan2(Value y, Value x) {
  static const Polynomial series(13, 0, 0.25, [](int n) { return -alternating(n) / (2 * n + 3); });
  const Value steep = abs(y) > abs(x);
  Value rise = select(steep, abs(x), abs(y));
  Value run = select(steep, abs(y), abs(x));

  // Two infinities make a diagonal and two zeros a level line. The sum below must not overflow.
  const Value degenerate = (run == kInfinity) | (run == 0);
  const Value scale = select(run > 0x1p1000, f64(0.25), f64(1));
  const Value zeroUnlessNan = rise - rise;  // NOLINT(misc-redundant-expression)
  rise = select(degenerate, select(rise == kInfinity, f64(1), zeroUnlessNan), rise * scale);
  run = select(degenerate, f64(1), run * scale);

  // atan(a / b) = pi/4 + atan((a - b) / (a + b))
  const Value diagonal = rise + rise > run;
  const Wide t =
      Wide{select(diagonal, rise - run, rise)} / select(diagonal, exactSum(run, rise), Wide{run});
  const Value square = t.hi * t.hi;
  const Wide angle{t.hi, fma(t.hi * square, series(square), fma(-square, t.lo, t.lo))};

  const Value rightward = select(diagonal, f64(0.5), select(steep, f64(1), f64(0)));
  const Value quadrants = select(bitsOf(x) < 0, 2 - rightward, rightward);
  const Value weight = flipSign(select(steep, f64(-1), f64(1)), bitsOf(x));
  return flipSign(offsetAngle(quadrants, weight, angle), bitsOf(y));
}

}  // namespace latjit::ir
