#include "codegen/rules/random_rules.h"

#include <numbers>

#include "codegen/plan/tiles.h"
#include "codegen/rules/elementary.h"

namespace latjit::detail {
namespace {

using ir::Type;
using ir::Value;

/// QDP++'s value of 2 pi, which its Gaussian numbers depend on.
constexpr double kTurn = 6.283185307;

/// The state's four limbs are added in single precision, lowest first, rounding each time.
Value uniform(Value state, Type type) {
  const auto limb = [&](int k, int mask) {
    return convert(convert(shiftRightUnsigned(state, ir::i64(12 * k)), Type::I32) & mask,
                   Type::F32);
  };
  Value sum = limb(0, 0xfff);
  for (int k = 1; k < 4; ++k) sum = sum * 0x1p-12 + limb(k, k == 3 ? 0x7ff : 0xfff);
  return convert(sum * 0x1p-11, type);
}

/// sqrt(-2 ln u) exp(i turn v)
Entry gaussian(Value u, Value v, double turn) {
  const Type type = u.type;
  const Value radius = sqrt(-2 * convert(log(convert(u, Type::F64)), type));
  const Value angle = convert(turn * v, Type::F64);
  const Value re = radius * convert(cosNearZero(angle), type);
  return {re, radius * convert(sinNearZero(angle), type)};
}

/// The place of a block's entry in the order of drawing.
Value entryNumber(const Node& node, const Spin& at, int entry) {
  const int size = node.type.colour.size;
  if (node.imm < kDrawnByRows) return at.index(node.type.spin) * node.type.colour.count() + entry;
  return ((at.row * size + entry / size) * node.type.spin.size + at.column) * size + entry % size;
}

/// base^exponent modulo 2^64, for an exponent below `limit`.
Value wrappingPower(Value base, Value exponent, int limit) {
  Value power = ir::i64(1);
  for (int bit = 1; bit < limit; bit *= 2, base = base * base)
    power = select((exponent & bit) != 0, power * base, power);
  return power;
}

Block congruentialBlock(const Node& node, Operands& operands, const Spin& at) {
  const Type type = irType(node.type.word);
  const Value site = operands.block(0, {})[0].re;
  const bool byRows = node.imm >= kDrawnByRows;
  const Entry start = operands.block(1, byRows ? Spin{} : at)[0];
  const Value step = operands.block(2, {})[0].re;
  Entry states{site * start.re, site * start.im};
  const auto draw = [&] {
    const Entry drawn{uniform(states.re, type), uniform(states.im, type)};
    states = {states.re * step, states.im * step};
    return drawn;
  };

  Block result = zeroBlock(node.type);
  for (int i = 0; i < std::ssize(result); ++i) {
    if (byRows && i % node.type.colour.size == 0) {
      const Value word = entryNumber(node, at, i) * (node.type.complex ? 2 : 1);
      const Value jump = site * wrappingPower(step, word, node.type.words());
      states = {jump * start.re, jump * start.im};
    }
    Entry& entry = result[i];
    const Entry first = draw();
    const Entry value = node.op == Op::Uniform ? first : gaussian(first.re, first.im, kTurn);
    entry.re = value.re;
    if (!node.type.complex) continue;
    const Entry second = draw();
    entry.im = node.op == Op::Uniform ? second.re : value.im;
  }
  return result;
}

Value lowHalf(Value x) { return x & std::int64_t{0xffffffff}; }
Value highHalf(Value x) { return shiftRightUnsigned(x, ir::i64(32)); }

/// 128 random bits. Counter and result are two 64-bit integers, the low half first.
/// Each 32-bit word lies in a 64-bit one whose high half is ignored. Compilers then find the
/// widening multiplication of every target.
std::array<Value, 2> philox(const std::array<Value, 2>& counter, Value key) {
  constexpr int kRounds = 10;
  constexpr std::array<std::int64_t, 2> kMultipliers{0xd2511f53, 0xcd9e8d57};
  constexpr std::array<std::int64_t, 2> kKeySteps{0x9e3779b9, 0xbb67ae85};
  std::array<Value, 4> x{counter[0], highHalf(counter[0]), counter[1], highHalf(counter[1])};
  for (int round = 0; round < kRounds; ++round) {
    const Value first = lowHalf(x[0]) * kMultipliers[0];
    const Value second = lowHalf(x[2]) * kMultipliers[1];
    x = {highHalf(second) ^ x[1] ^ (key + round * kKeySteps[0]), second,
         highHalf(first) ^ x[3] ^ (highHalf(key) + round * kKeySteps[1]), first};
  }
  return {lowHalf(x[0]) | x[1] << 32, lowHalf(x[2]) | x[3] << 32};
}

/// (n + 1/2) / 2^52 for the highest 52 bits n. It is exact, and neither 0 nor 1.
Value openUniform(Value bits) {
  const Value oneToTwo = shiftRightUnsigned(bits, ir::i64(12)) | std::int64_t{0x3ff} << 52;
  return bitcast(oneToTwo, Type::F64) - (1 - 0x1p-53);
}

Block philoxBlock(const Node& node, Operands& operands, const Spin& at) {
  const Value site = operands.block(0, {})[0].re;
  const auto [seed, stream] = operands.block(1, {})[0];
  Block result = zeroBlock(node.type);
  for (int i = 0; i < std::ssize(result); ++i) {
    Entry& entry = result[i];
    const Value index = convert(entryNumber(node, at, i), Type::I64);
    const auto [low, high] = philox({site + (index << 48), stream}, seed);
    Entry value{openUniform(low), openUniform(high)};
    if (node.op == Op::Gaussian) value = gaussian(value.re, value.im, 2 * std::numbers::pi);
    entry.re = convert(value.re, irType(node.type.word));
    if (node.type.complex) entry.im = convert(value.im, irType(node.type.word));
  }
  return result;
}

Block philoxWords(Operands& operands) {
  const Block counter = operands.block(0, {});
  const auto pair = [&](int k) {
    return lowHalf(convert(counter[k].re, Type::I64)) | convert(counter[k + 1].re, Type::I64) << 32;
  };
  Block result;
  for (const Value half : philox({pair(0), pair(2)}, operands.block(1, {})[0].re)) {
    for (const Value word : {half, highHalf(half)}) {
      result.push_back({convert(word, Type::I32), ir::i32(0)});
    }
  }
  return result;
}

}  // namespace

Block applyRandomRule(const Node& node, Operands& operands, const Spin& at) {
  if (node.type.word == Word::I32) return philoxWords(operands);
  return (node.imm % kDrawnByRows == 0 ? congruentialBlock : philoxBlock)(node, operands, at);
}

}  // namespace latjit::detail
