#include "codegen/codec_rules.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <span>

#include "codegen/colour_algebra.h"
#include "codegen/su3_coordinates.h"

namespace latjit::detail {
namespace {

using ir::Type;
using ir::Value;
using Reals = std::vector<Value>;

constexpr int kMaxStoredWords = 255;
constexpr int kLargestFraction = 32767;  // in units of 2^-15
constexpr SiteType kLink{Word::F64, true, {}, {Rank::Matrix, 3}};

int packedReals(SiteType type, Packing packing) {
  switch (packing) {
    case Packing::TwoRows: return 12;
    case Packing::EightReals: return 8;
    case Packing::Hermitian: return type.words() / 2;
    default: return type.words();
  }
}

bool hasScale(Packing packing) { return packing == Packing::Full || packing == Packing::Hermitian; }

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
  if (packing != Packing::Hermitian) {
    reals = wordsOf(site, type.complex);
    reals.resize(packedReals(type, packing));
    return reals;
  }
  forLowerTriangle(type, [&](int lower, int upper) {
    reals.push_back(site[lower].re);
    if (lower != upper) reals.push_back(site[lower].im);
  });
  return reals;
}

Block unpack(const Reals& reals, SiteType type, Packing packing) {
  const Value zero = ir::constant(irType(type.word), 0);
  auto next = reals.begin();
  Block site;
  if (packing == Packing::Hermitian) {
    site.resize(type.words() / 2);
    forLowerTriangle(type, [&](int lower, int upper) {
      site[lower].re = *next++;
      site[lower].im = lower != upper ? *next++ : zero;
      site[upper] = conjugate(site[lower]);
    });
    return site;
  }
  if (packing == Packing::EightReals) site = su3Rows(reals);
  while (packing != Packing::EightReals && next != reals.end()) {
    const Value re = *next++;
    site.push_back({re, type.complex ? *next++ : zero});
  }
  if (packing == Packing::TwoRows || packing == Packing::EightReals) {
    const Block third =
        crossProduct({site.begin(), site.begin() + 3}, {site.begin() + 3, site.end()});
    for (const Entry& entry : third) site.push_back(conjugate(entry));
  }
  return site;
}

/// Two fractions in each integer, and then the bits of the scale, if there is one.
Reals toFractions(Reals reals, bool scales) {
  Value largest = ir::i32(0);  // as bits, so that NaN wins
  for (const Value& x : reals) {
    const Value size = bitcast(abs(x), Type::I32);
    largest = select(size > largest, size, largest);
  }
  const Value size = bitcast(largest, Type::F32);
  const Value factor = scales ? kLargestFraction / size : ir::constant(Type::F32, 1 << 15);
  const auto fraction = [&](Value x) {
    const Value rounded =
        convertWord(floor(fma(x, factor, ir::constant(Type::F32, 0.5))), Word::I32);
    return select(rounded > kLargestFraction, ir::i32(kLargestFraction), rounded) & 0xffff;
  };
  if (reals.size() % 2 != 0) reals.push_back(ir::constant(Type::F32, 0));
  Reals words;
  for (std::size_t i = 0; i < reals.size(); i += 2) {
    const Value low = fraction(reals[i]);
    words.push_back(low | (fraction(reals[i + 1]) << 16));
  }
  if (scales) words.push_back(bitcast(size * (0x1p15 / kLargestFraction), Type::I32));
  return words;
}

/// A fraction f in the low bits of 257.0 makes the float 257 + f, which is cheaper than converting.
Reals fromFractions(const Reals& words, int count, bool scales) {
  constexpr int kBitsOf257 = 0x43808000;
  const Value scale = scales ? bitcast(words.back(), Type::F32) : ir::constant(Type::F32, 1);
  Reals reals;
  for (int i = 0; i < count; ++i) {
    const Value bits =
        i % 2 == 0 ? words[i / 2] & 0xffff : shiftRightUnsigned(words[i / 2], ir::i32(16));
    reals.push_back((bitcast(bits ^ kBitsOf257, Type::F32) - 257) * scale);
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

const char* objection(SiteType type, Codec codec) {
  const bool su3 = codec.packing == Packing::TwoRows || codec.packing == Packing::EightReals;
  const bool square = type.complex && !type.spin.vector() && !type.colour.vector();
  if (!isFloat(type.word) || type.looped())
    return "integers, Booleans and propagators have no codecs";
  if (su3 && type.withWord(Word::F64) != kLink)
    return "TwoRows and EightReals need a 3 x 3 colour matrix";
  if (codec.packing == Packing::Hermitian && !square) return "Hermitian needs a complex matrix";
  if (codec.sixteenBits && type.word != Word::F32) return "16 bits need a single-precision type";
  if (codec.sixteenBits && codec.packing == Packing::EightReals) {
    return "EightReals are unbounded, so they have no 16-bit form; use TwoRows";
  }
  return packedReals(type, codec.packing) > kMaxStoredWords ? "a codec stores at most 255 reals"
                                                            : nullptr;
}

}  // namespace

SiteType encodedType(SiteType type, Codec codec) {
  if (isPlain(codec)) return type;
  if (const char* const reason = objection(type, codec)) {
    throw Error(fmt::format("a field was given a codec that does not suit it: {}", reason));
  }
  const int reals = packedReals(type, codec.packing);
  const int words = codec.sixteenBits ? (reals + 1) / 2 + (hasScale(codec.packing) ? 1 : 0) : reals;
  return {codec.sixteenBits ? Word::I32 : type.word,
          false,
          {},
          {Rank::Vector, static_cast<std::uint8_t>(words)}};
}

Block applyCodecRule(const Node& node, Operands& operands, const Spin& at) {
  const Codec codec{static_cast<Packing>(node.imm / 2), node.imm % 2 != 0};
  const bool scales = hasScale(codec.packing);
  if (node.op == Op::Encode) {
    const Reals reals = pack(wholeSite(operands), operands.type(0), codec.packing);
    return blockOf(codec.sixteenBits ? toFractions(reals, scales) : reals, node.type);
  }
  Reals reals = wordsOf(wholeSite(operands), false);
  if (codec.sixteenBits)
    reals = fromFractions(reals, packedReals(node.type, codec.packing), scales);
  const Block site = unpack(reals, node.type, codec.packing);
  const auto first = site.begin() + at.index(node.type.spin).bits * node.type.colour.count();
  return {first, first + node.type.colour.count()};
}

}  // namespace latjit::detail
