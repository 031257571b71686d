// Both multiply-adds round a sum to odd, after which rounding again does no harm (Boldo and
// Melquiond, IEEE Trans. Comput. 57 (2008) 462).
#include "runtime/devices/soft_arithmetic.h"

#include <bit>
#include <cmath>
#include <cstdint>

namespace latjit::detail {
namespace {

using Floats = SoftArithmetic::Floats;
using Doubles = SoftArithmetic::Doubles;
using DoubleBits [[gnu::vector_size(16)]] = std::uint64_t;

/// A number that is exactly high + low.
struct Unrounded {
  Doubles high;
  Doubles low;
};

template <class Vector>
DoubleBits bitsOfPair(Vector x) {
  return std::bit_cast<DoubleBits>(x);
}

Doubles magnitudes(Doubles x) { return std::bit_cast<Doubles>(bitsOfPair(x) << 1 >> 1); }

inline Unrounded exactSum(Doubles a, Doubles b) {
  const Doubles sum = a + b;
  const Doubles fromB = sum - a;
  return {sum, (a - (sum - fromB)) + (b - fromB)};
}

/// Into halves of 26 bits.
inline Unrounded inHalves(Doubles x) {
  const Doubles raised = x * (0x1p27 + 1);
  const Doubles high = raised - (raised - x);
  return {high, x - high};
}

inline Unrounded exactProduct(Doubles a, Doubles b) {
  const auto [aHigh, aLow] = inHalves(a);
  const auto [bHigh, bLow] = inHalves(b);
  const Doubles product = a * b;
  return {product, aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow};
}

/// a + b, rounded towards zero, and with its last bit set if it is inexact.
inline Doubles sumRoundedToOdd(Doubles a, Doubles b) {
  const auto [sum, error] = exactSum(a, b);
  const DoubleBits inexact = bitsOfPair(magnitudes(error) > 0) >> 63;
  const DoubleBits tooLarge = ((bitsOfPair(sum) ^ bitsOfPair(error)) >> 63) & inexact;
  return std::bit_cast<Doubles>((bitsOfPair(sum) - tooLarge) | inexact);
}

/// The product of two floats is exact in double precision.
Floats fusedFloats(Floats a, Floats b, Floats c) {
  const auto fused = [&](int i) {
    const auto widened = [i](Floats x) { return Doubles{x[i], x[i + 1]}; };
    return sumRoundedToOdd(widened(a) * widened(b), widened(c));
  };
  const Doubles first = fused(0);
  const Doubles second = fused(2);
  return Floats{static_cast<float>(first[0]), static_cast<float>(first[1]),
                static_cast<float>(second[0]), static_cast<float>(second[1])};
}

/// Near overflow or underflow it leaves the work to the C library, which is much slower.
Doubles fusedDoubles(Doubles a, Doubles b, Doubles c) {
  const auto [product, productError] = exactProduct(a, b);
  const DoubleBits safe =
      bitsOfPair(magnitudes(a) + magnitudes(b) + magnitudes(c) + magnitudes(product) < 0x1p990) &
      (bitsOfPair(magnitudes(product) > 0x1p-960) | bitsOfPair(a == 0) | bitsOfPair(b == 0));
  if ((safe[0] & safe[1]) == 0)
    return Doubles{std::fma(a[0], b[0], c[0]), std::fma(a[1], b[1], c[1])};
  const auto [sum, sumError] = exactSum(c, product);
  return sum - (0 - sumRoundedToOdd(sumError, productError));  // adding +0 would change a -0
}

template <class Vector, bool kDownwards>
Vector wholeNumbers(Vector x) {
  for (std::size_t i = 0; i < sizeof x / sizeof x[0]; ++i)
    x[i] = kDownwards ? std::floor(x[i]) : std::trunc(x[i]);
  return x;
}

}  // namespace

constinit const SoftArithmetic kSoftArithmetic{
    {fusedFloats, wholeNumbers<Floats, true>, wholeNumbers<Floats, false>},
    {fusedDoubles, wholeNumbers<Doubles, true>, wholeNumbers<Doubles, false>}};

}  // namespace latjit::detail
