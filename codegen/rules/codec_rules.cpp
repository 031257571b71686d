#include "codegen/rules/codec_rules.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <span>

#include "codegen/plan/tiles.h"
#include "codegen/rules/colour_algebra.h"
#include "codegen/rules/su3_coordinates.h"
#include "codegen/rules/u3_coordinates.h"

namespace latjit::detail {
namespace {

using ir::Type;
using ir::Value;
using Reals = std::vector<Value>;

constexpr int kTwoRows = 12;
constexpr int kMaxStoredWords = 255;
constexpr double kLargestFraction = 1 - 0x1p-15;
constexpr int kOffsets = static_cast<int>(0x80008000);
constexpr SiteType kLink{Word::F64, true, {}, {Rank::Matrix, 3}};

int packedReals(SiteType type, Packing packing) {
  switch (packing) {
    case Packing::TwoRows: return kTwoRows;
    case Packing::TwoRowsAndPhase: return kTwoRows + 1;
    case Packing::TwoRowsAndFactor: return kTwoRows + 2;
    case Packing::EightReals: return 8;
    case Packing::Hermitian: return type.words() / 2;
    case Packing::Clover: return 3 * type.colour.count() + 1;
    default: return type.words();
  }
}

bool isHermitian(Packing packing) {
  return packing == Packing::Hermitian || packing == Packing::Clover;
}
bool holdsU3(Packing packing) {
  return packing == Packing::TwoRowsAndPhase || packing == Packing::TwoRowsAndFactor;
}
bool impliesThirdRow(Packing packing) {
  return packing == Packing::TwoRows || packing == Packing::EightReals || holdsU3(packing);
}
bool hasScale(Packing packing) { return packing == Packing::Full || isHermitian(packing); }

/// Fractions come in pairs, so 13 of them leave room for the phase as a complex number.
Packing storedPacking(Codec codec) {
  const bool spare = codec.sixteenBits && codec.packing == Packing::TwoRowsAndPhase;
  return spare ? Packing::TwoRowsAndFactor : codec.packing;
}

/// Where the last colour block of a site starts, if the packing leaves it out.
int impliedBlock(SiteType type, Packing packing) {
  return (type.spin.count() - (packing == Packing::Clover ? 1 : 0)) * type.colour.count();
}

/// Calls `visit(lower, upper)` for each entry of the lower triangle: its place among a site's
/// entries, and that of its mirror image.
template <class Visit>
void forLowerTriangle(SiteType type, const Visit& visit) {
  const int n = type.colour.size;
  const auto place = [&](int i, int j) {
    return ((i / n * type.spin.size + j / n) * n + i % n) * n + j % n;
  };
  for (int i = 0; i < type.spin.size * n; ++i) {
    for (int j = 0; j <= i; ++j) visit(place(i, j), place(j, i));
  }
}

/// `site` has all colour blocks, one after another.
Reals pack(const Block& site, SiteType type, Packing packing) {
  if (packing == Packing::EightReals) return su3Coordinates(site);
  Reals reals;
  if (!isHermitian(packing)) {
    reals = wordsOf(site, type.complex);
    reals.resize(packedReals(type, packing));
    if (packing == Packing::TwoRowsAndPhase) reals[kTwoRows] = halfTurnsOf(thirdRowFactor(site));
    if (packing == Packing::TwoRowsAndFactor) {
      const Entry factor = thirdRowFactor(site);
      reals[kTwoRows] = factor.re;
      reals[kTwoRows + 1] = factor.im;
    }
    return reals;
  }
  const int implied = impliedBlock(type, packing);
  Value mean = ir::constant(site[0].re.type, 0);
  if (packing == Packing::Clover) reals.push_back(mean = (site[0].re + site[implied].re) * 0.5);
  forLowerTriangle(type, [&](int lower, int upper) {
    if (lower >= implied) return;
    reals.push_back(lower == upper ? site[lower].re - mean : site[lower].re);
    if (lower != upper) reals.push_back(site[lower].im);
  });
  return reals;
}

/// `site` has two rows, and `reals` are all that the packing stores.
void appendThirdRow(Block& site, const Reals& reals, Packing packing) {
  Block third = crossProduct({site.begin(), site.begin() + 3}, {site.begin() + 3, site.end()});
  std::ranges::transform(third, third.begin(), conjugate);
  if (holdsU3(packing)) {
    const Entry factor = packing == Packing::TwoRowsAndPhase
                             ? phaseOfHalfTurns(reals[kTwoRows])
                             : Entry{reals[kTwoRows], reals[kTwoRows + 1]};
    for (Entry& entry : third) entry = multiplyAdd(factor, entry, zeroLike(entry));
  }
  site.insert(site.end(), third.begin(), third.end());
}

Block unpack(const Reals& reals, SiteType type, Packing packing) {
  const Value zero = ir::constant(irType(type.word), 0);
  auto next = reals.begin();
  Block site;
  if (isHermitian(packing)) {
    site.resize(type.words() / 2);
    const int implied = impliedBlock(type, packing);
    const Value mean = packing == Packing::Clover ? *next++ : zero;
    forLowerTriangle(type, [&](int lower, int upper) {
      if (lower >= implied) {
        site[lower] = -site[lower - implied];
      } else {
        site[lower].re = *next++;
        site[lower].im = lower != upper ? *next++ : zero;
      }
      site[upper] = conjugate(site[lower]);
    });
    forLowerTriangle(type, [&](int lower, int upper) {
      if (lower == upper) site[lower].re = site[lower].re + mean;
    });
    return site;
  }
  if (packing == Packing::EightReals) site = su3Rows(reals);
  const auto end = holdsU3(packing) ? next + kTwoRows : reals.end();
  while (packing != Packing::EightReals && next != end) {
    const Value re = *next++;
    site.push_back({re, type.complex ? *next++ : zero});
  }
  if (impliesThirdRow(packing)) appendThirdRow(site, reals, packing);
  return site;
}

/// The low 16 bits of the float 257 + f are the fraction f, offset by 1. That is cheaper than
/// converting, in both directions.
constexpr int kBitsOf256 = 0x43800000;

/// At least the largest of the reals, with 9 bits to spare so that 257 times it is exact. It is
/// infinite if any real is not finite.
Value scaleOf(const Reals& reals) {
  constexpr int kLeastBits = 0x00800000;  // the least normal float
  constexpr int kInfinityBits = 0x7f800000;
  constexpr int kSpare = 0x1ff;
  Value largest = ir::i32(kLeastBits);  // as bits, so that NaN wins
  for (const Value& x : reals) {
    const Value size = bitcast(x.negated ? -x : x, Type::I32) & 0x7fffffff;
    largest = select(size > largest, size, largest);
  }
  largest = select(largest > kInfinityBits, ir::i32(kInfinityBits), largest);
  return bitcast(
      (bitcast(bitcast(largest, Type::F32) * (1 / kLargestFraction), Type::I32) + kSpare) & ~kSpare,
      Type::F32);
}

/// Two fractions in each integer, and then the bits of the scale, if there is one. Without one they
/// have no offset, so that cleared memory reads as zero.
Reals toFractions(Reals reals, bool scales) {
  const auto number = [](double x) { return ir::constant(Type::F32, x); };
  const Value scale = scales ? scaleOf(reals) : number(1);
  const Value factor = 1 / scale;
  const auto fraction = [&](Value x) {
    if (!scales)
      x = select(x > -1, select(x < kLargestFraction, x, number(kLargestFraction)), number(-1));
    return bitcast(fma(x, factor, number(257)), Type::I32);
  };
  if (reals.size() % 2 != 0) reals.push_back(number(0));
  Reals words;
  for (std::size_t i = 0; i < reals.size(); i += 2) {
    const Value low = fraction(reals[i]) & 0xffff;
    const Value pair = low | (fraction(reals[i + 1]) << 16);
    words.push_back(scales ? pair : pair ^ kOffsets);
  }
  if (scales) words.push_back(bitcast(scale, Type::I32));
  return words;
}

Reals fromFractions(const Reals& words, int count, bool scales) {
  const Value scale = scales ? bitcast(words.back(), Type::F32) : ir::constant(Type::F32, 1);
  const Value bias = scale * -257;
  Reals reals;
  for (int i = 0; i < count; ++i) {
    const Value pair = scales ? words[i / 2] : words[i / 2] ^ kOffsets;
    const Value bits = withHalf(ir::i32(kBitsOf256), pair, i % 2);
    reals.push_back(fma(bitcast(bits, Type::F32), scale, bias));
  }
  return reals;
}

Block wholeSite(Operands& operands) {
  const Level spin = operands.type(0).spin;
  Block site;
  for (int index = 0; index < spin.count(); ++index) {
    const Block block = operands.block(0, Spin::ofIndex(spin, index));
    site.insert(site.end(), block.begin(), block.end());
  }
  return site;
}

/// What is encoded together, with one scale.
SiteType unitOf(SiteType type) { return type.tiled() ? type.withSpin({}) : type; }

const char* objection(SiteType type, Codec codec) {
  const bool square = type.complex && !type.spin.vector() && !type.colour.vector();
  if (type.tiled() && codec.packing != Packing::Full) return "large tensors have no packings";
  if (!isFloat(type.word) || (type.looped() && !type.tiled()))
    return "integers, Booleans and propagators have no codecs";
  if (impliesThirdRow(codec.packing) && type.withWord(Word::F64) != kLink)
    return "packings that leave out a row need a 3 x 3 colour matrix";
  if (isHermitian(codec.packing) && !square) return "Hermitian and Clover need a complex matrix";
  if (codec.packing == Packing::Clover && type.spin.size != 2) return "Clover needs two spins";
  if (codec.sixteenBits && type.word != Word::F32) return "16 bits need a single-precision type";
  if (codec.sixteenBits && codec.packing == Packing::EightReals) {
    return "EightReals are unbounded, so they have no 16-bit form; use TwoRows";
  }
  if (codec.sixteenBits && codec.packing == Packing::TwoRowsAndFactor) {
    return "TwoRowsAndFactor is unbounded, so it has no 16-bit form; use TwoRowsAndPhase";
  }
  return packedReals(unitOf(type), codec.packing) > kMaxStoredWords
             ? "a codec stores at most 255 reals"
             : nullptr;
}

}  // namespace

SiteType encodedType(SiteType type, Codec codec) {
  if (isPlain(codec)) return type;
  if (codec.packing == Packing::Full) type = inTiles(type);
  if (const char* const reason = objection(type, codec)) {
    throw Error(fmt::format("a field was given a codec that does not suit it: {}", reason));
  }
  const int reals = packedReals(unitOf(type), codec.packing);
  const int words = codec.sixteenBits ? (reals + 1) / 2 + (hasScale(codec.packing) ? 1 : 0) : reals;
  return {codec.sixteenBits ? Word::I32 : type.word,
          false,
          type.tiled() ? type.spin : Level{},
          {Rank::Vector, static_cast<std::uint8_t>(words)}};
}

Block applyCodecRule(const Node& node, Operands& operands, const Spin& at) {
  const Codec codec{static_cast<Packing>(node.imm / 2), node.imm % 2 != 0};
  const bool scales = hasScale(codec.packing);
  const Packing packing = storedPacking(codec);
  if (node.type.tiled()) {
    const Reals reals = wordsOf(operands.block(0, at), operands.type(0).complex);
    return blockOf(node.op == Op::Encode ? toFractions(reals, scales)
                                         : fromFractions(reals, node.type.blockWords(), scales),
                   node.type);
  }
  if (node.op == Op::Encode) {
    const Reals reals = pack(wholeSite(operands), operands.type(0), packing);
    return blockOf(codec.sixteenBits ? toFractions(reals, scales) : reals, node.type);
  }
  Reals reals = wordsOf(wholeSite(operands), false);
  if (codec.sixteenBits) reals = fromFractions(reals, packedReals(node.type, packing), scales);
  const Block site = unpack(reals, node.type, packing);
  const auto first = site.begin() + at.index(node.type.spin).bits * node.type.colour.count();
  return {first, first + node.type.colour.count()};
}

}  // namespace latjit::detail
