// Remainders and scaling by powers of two, which need no approximation.
#include <vector>

#include "codegen/ir/builder.h"
#include "codegen/rules/elementary.h"
#include "codegen/rules/elementary/bits.h"

namespace latjit::ir {
namespace {

/// One step of long division, which finds about 50 bits of the quotient. Leaves alone a rest that
/// is NaN or below the divisor.
Value reduceOnce(Value rest, Value divisor) {
  const Value binade = fromBits(bitsOf(rest) & ~kFractionMask);
  const Value raised = binade * (factor(divisor).significand * 0x1p-50);
  const Value multiple = select(raised > divisor, raised, divisor);
  const Value left = fma(-trunc(rest / multiple), multiple, rest);  // negative if / rounded up
  return select(rest >= divisor, select(left < 0, left + multiple, left), rest);
}

}  // namespace

Value fmod(Value x, Value y) {
  const Value divisor = abs(y);
  Value rest = select((abs(x) < kInfinity) & (divisor > 0), abs(x), f64(kNan));
  Builder* const builder = x.isConstant() ? y.builder : x.builder;
  if (builder == nullptr) {
    while (rest.real() >= divisor.real()) rest = reduceOnce(rest, divisor);
  } else {
    rest = builder->loop({rest}, 0, 1, [&](std::vector<Value>& state) {
      state[0] = reduceOnce(state[0], divisor);
      return builder->acrossLanes(Op::LaneMax, convert(state[0] >= divisor, Type::I32)) != 0;
    })[0];
  }
  return flipSign(rest, bitsOf(x));
}

Value ldexp(Value x, Value n) {
  const auto [significand, exponent] = factor(abs(x));
  const Value scaled = timesPowerOfTwo(significand, clamp(exponent + convert(n, Type::F64), 1100));
  return select(isPositiveAndFinite(abs(x)), flipSign(scaled, bitsOf(x)), x);
}

}  // namespace latjit::ir
