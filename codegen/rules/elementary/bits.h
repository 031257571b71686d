// The sign, exponent and significand of a double. Nothing here converts between integers and
// floating point, so every step is defined for every argument and has a vector instruction.
#pragma once

#include <cstdint>
#include <limits>
#include <numbers>

#include "codegen/ir/value.h"

namespace latjit::ir {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr int kFractionBits = 52;
inline constexpr int kExponentBias = 1023;
inline constexpr std::int64_t kFractionMask = (std::int64_t{1} << kFractionBits) - 1;
inline constexpr std::int64_t kSignMask = std::numeric_limits<std::int64_t>::min();
/// Adding this rounds to an integer, and leaves that integer in the low bits of the sum.
inline constexpr double kRounder = 0x1.8p52;

inline Value bitsOf(Value x) { return bitcast(x, Type::I64); }
inline Value fromBits(Value bits) { return bitcast(bits, Type::F64); }
inline Value bitsFrom(Value bits, int lowest) { return shiftRightUnsigned(bits, i64(lowest)); }

/// -x if the top bit of `bits` is set. Unlike a negation, this gives a zero a sign.
inline Value flipSign(Value x, Value bits) { return fromBits(bitsOf(x) ^ (bits & kSignMask)); }

inline Value isPositiveAndFinite(Value x) { return (x > 0) & (x < kInfinity); }

/// Keeps a NaN.
inline Value clamp(Value x, double limit) {
  return select(x > limit, f64(limit), select(x < -limit, f64(-limit), x));
}

/// x 2^n, rounded once, for x near 1 and a whole number |n| <= 2000 held as a double.
inline Value timesPowerOfTwo(Value x, Value n) {
  const auto power = [](Value exponent) {
    return fromBits(bitsOf(exponent + (kRounder + kExponentBias)) << kFractionBits);
  };
  const Value half = floor(n * 0.5);
  return x * power(half) * power(n - half);
}

/// significand 2^exponent, both doubles, with sqrt(1/2) <= significand < sqrt(2).
struct Factored {
  Value significand;
  Value exponent;
};

/// For a positive finite x, which may be subnormal.
inline Factored factor(Value x) {
  const Value subnormal = x < std::numeric_limits<double>::min();
  const Value least = bitsOf(f64(std::numbers::sqrt2 / 2));
  const Value bits = bitsOf(select(subnormal, x * 0x1p52, x)) + (bitsOf(f64(1)) - least);
  const Value biased = fromBits(bitsFrom(bits, kFractionBits) | bitsOf(f64(kRounder)));
  const double bias = kRounder + kExponentBias;
  return {fromBits((bits & kFractionMask) + least),
          biased - select(subnormal, f64(bias + 52), f64(bias))};
}

}  // namespace latjit::ir
