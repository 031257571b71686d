// Sine, cosine and tangent. The argument is reduced by multiples of pi/2 without a loop or a
// branch, so that the functions of one argument share all but their last instructions.
#include <algorithm>
#include <array>
#include <numbers>
#include <vector>

#include "codegen/rules/elementary.h"
#include "codegen/rules/elementary/bits.h"
#include "codegen/rules/elementary/polynomial.h"
#include "codegen/rules/elementary/wide.h"

namespace latjit::ir {
namespace {

/// The first 1280 binary places of 2^-55 2/pi.
constexpr std::array<std::uint64_t, 20> kTwoOverPi{
    0x0000000000000145, 0xf306dc9c882a53f8, 0x4eafa3ea69bb81b6, 0xc52b3278872083fc,
    0xa2c757bd778ac36e, 0x48dc74849ba5c00c, 0x925dd413a32439fc, 0x3bd63962534e7dd1,
    0x046bea5d768909d3, 0x38e04d68befc8273, 0x23ac7306a673e939, 0x08bf177bf250763f,
    0xf12fffbc0b301fde, 0x5e2316b414da3eda, 0x6cfd9e4f96136e9e, 0x8c7ecd3cbfd45aea,
    0x4f758fd7cbe2f67a, 0x0e73ef14a525d4d7, 0xf6bf623f1aba10ac, 0x06608df8f6d757e1};

/// Bounds (pi/4)^2.
constexpr double kSquareRange = 0.617;

/// The angle quadrant pi/2 + rest, with |rest| <= pi/4.
struct Angle {
  Value quadrant;  // a 64-bit integer, of which the last two bits count
  Wide rest;
};

/// The 192 bits of the table that follow the first `skip` <= 1024, as four 48-bit fractions.
std::array<Value, 4> digitsOfTwoOverPi(Value skip) {
  std::vector<Value> words(kTwoOverPi.size());
  std::ranges::transform(kTwoOverPi, words.begin(), i64);
  for (std::size_t step = 16; step > 0; step /= 2) {
    const Value stay = (skip & (64 * step)) == 0;
    for (std::size_t i = 0; i + step < words.size(); ++i) {
      words[i] = select(stay, words[i], words[i + step]);
    }
    words.resize(step + 3);
  }
  const Value shift = skip & 63;
  for (int i = 0; i < 3; ++i) {
    words[i] = (words[i] << shift) | shiftRightUnsigned(bitsFrom(words[i + 1], 1), shift ^ 63);
  }
  const auto fraction = [](Value bits) {
    return fromBits((bits & (kFractionMask >> 4)) | bitsOf(f64(16))) - 16;
  };
  return {fraction(bitsFrom(words[0], 16)), fraction((words[0] << 32) | bitsFrom(words[1], 32)),
          fraction((words[1] << 16) | bitsFrom(words[2], 48)), fraction(words[2])};
}

/// Reduces any |x| = m 2^e, with m a 53-bit integer. The bits of 2/pi that would add only whole
/// turns are skipped. No double is within 2^-62 of a multiple of pi/2, so 192 more are enough.
Angle reduceMagnitude(Value x) {
  const Value size = abs(x);
  const Value bits = bitsOf(size);
  const auto digits = digitsOfTwoOverPi(bitsFrom(bits, kFractionBits) - (kExponentBias - 1));
  const Value nanUnlessFinite = size - size;  // NOLINT(misc-redundant-expression)
  const Value m = fromBits((bits & kFractionMask) | bitsOf(f64(0x1p52))) + nanUnlessFinite;

  // In quadrants, the angle is the sum of 4 2^(-48 i) (whole(i) + part(i)), less whole(0) turns.
  const auto whole = [&](int i) { return floor(m * digits[i]); };
  const auto part = [&](int i) { return fma(m, digits[i], -whole(i)); };
  const Value nearest = fma(part(0), f64(4), whole(1) * 0x1p-46) + kRounder;
  const Value leading = fma(part(0), f64(4), whole(1) * 0x1p-46 - (nearest - kRounder));
  const Wide least{whole(2) * 0x1p-94, fma(m * 0x1p-48, digits[3], part(2)) * 0x1p-94};
  const Wide rest = orderedSum(exactSum(leading, part(1) * 0x1p-46), least) * halfPi();

  const Value small = size < std::numbers::pi / 4;
  return {select(small, i64(0), bitsOf(nearest)),
          select(small, Wide{size}, exactSum(rest.hi, rest.lo))};
}

Angle reduceNearZero(Value x) {
  const Value nearest = fma(x, f64(2 * std::numbers::inv_pi), f64(kRounder));
  const Value k = nearest - kRounder;
  return {bitsOf(nearest), {fma(-k, halfPi().lo, fma(-k, halfPi().hi, x))}};
}

struct SineAndCosine {
  Wide sine;
  Wide cosine;
};

/// For |r| <= pi/4.
SineAndCosine sineAndCosine(const Wide& r) {
  static const Polynomial sineSeries(
      7, 0, kSquareRange, [](int n) { return -alternating(n) * inverseFactorial(2 * n + 3); });
  static const Polynomial cosineSeries(
      6, 0, kSquareRange, [](int n) { return alternating(n) * inverseFactorial(2 * n + 4); });
  const Value square = r.hi * r.hi;
  const Value parabola = fma(square, f64(-0.5), f64(1));
  const Value lost = fma(-r.hi, r.lo, fma(square, f64(-0.5), 1 - parabola));
  return {exactSum(r.hi, fma(r.hi * square, sineSeries(square), r.lo * parabola)),
          exactSum(parabola, fma(square * square, cosineSeries(square), lost))};
}

Value inEvenQuadrant(const Angle& angle) { return (angle.quadrant & 1) == 0; }

Value sineOf(const Angle& angle) {
  const auto [sine, cosine] = sineAndCosine(angle.rest);
  return flipSign(select(inEvenQuadrant(angle), sine.hi, cosine.hi), angle.quadrant << 62);
}

Value cosineOf(const Angle& angle) {
  const auto [sine, cosine] = sineAndCosine(angle.rest);
  return flipSign(select(inEvenQuadrant(angle), cosine.hi, sine.hi), (angle.quadrant + 1) << 62);
}

}  // namespace

Value sin(Value x) { return flipSign(sineOf(reduceMagnitude(x)), bitsOf(x)); }
Value cos(Value x) { return cosineOf(reduceMagnitude(x)); }
Value sinNearZero(Value x) { return sineOf(reduceNearZero(x)); }
Value cosNearZero(Value x) { return cosineOf(reduceNearZero(x)); }

Value tan(Value x) {
  const Angle angle = reduceMagnitude(x);
  const auto [sine, cosine] = sineAndCosine(angle.rest);
  const Value even = inEvenQuadrant(angle);
  const Wide ratio = select(even, sine, cosine) / select(even, cosine, sine);
  return flipSign(ratio.rounded(), bitsOf(x) ^ (angle.quadrant << 63));
}

}  // namespace latjit::ir
