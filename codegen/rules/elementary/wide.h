// Double-double arithmetic on IR values, for the steps that need more than 53 bits.
#pragma once

#include "codegen/ir/value.h"

namespace latjit::ir {

/// The unevaluated sum hi + lo, where lo is much the smaller.
struct Wide {
  Value hi;
  Value lo = f64(0);

  Value rounded() const { return hi + lo; }
};

inline Wide halfPi() { return {f64(0x1.921fb54442d18p0), f64(0x1.1a62633145c07p-54)}; }
inline Wide lnTwo() { return {f64(0x1.62e42fefa39efp-1), f64(0x1.abc9e3b39803fp-56)}; }

/// Exact if `large` is a multiple of the last place of `small`, as it is if it is larger or zero.
inline Wide exactSum(Value large, Value small) {
  const Value sum = large + small;
  return {sum, small - (sum - large)};
}

inline Wide exactProduct(Value a, Value b) {
  const Value product = a * b;
  return {product, fma(a, b, -product)};
}

/// The condition of `exactSum` holds for the leading parts.
inline Wide orderedSum(const Wide& large, const Wide& small) {
  const Wide sum = exactSum(large.hi, small.hi);
  return {sum.hi, sum.lo + (large.lo + small.lo)};
}

inline Wide operator*(const Wide& a, const Wide& b) {
  const Wide product = exactProduct(a.hi, b.hi);
  return {product.hi, fma(a.hi, b.lo, fma(a.lo, b.hi, product.lo))};
}

inline Wide operator/(const Wide& a, const Wide& b) {
  const Value quotient = a.hi / b.hi;
  const Value remainder = fma(-quotient, b.lo, fma(-quotient, b.hi, a.hi) + a.lo);
  return {quotient, remainder / b.hi};
}

inline Wide select(Value condition, const Wide& ifTrue, const Wide& ifFalse) {
  return {select(condition, ifTrue.hi, ifFalse.hi), select(condition, ifTrue.lo, ifFalse.lo)};
}

}  // namespace latjit::ir
