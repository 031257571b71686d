#include "codegen/random_rules.h"

#include "codegen/elementary.h"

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

/// sqrt(-2 ln u) exp(2 pi i v)
Entry gaussian(Value u, Value v) {
  const Type type = u.type;
  const Value radius = sqrt(-2 * convert(log(convert(u, Type::F64)), type));
  const Value angle = convert(kTurn * v, Type::F64);
  const Value re = radius * convert(cosNearZero(angle), type);
  return {re, radius * convert(sinNearZero(angle), type)};
}

}  // namespace

Block applyRandomRule(const Node& node, Operands& operands, const Spin& at) {
  const Type type = irType(node.type.word);
  const Value site = operands.block(0, {})[0].re;
  const Entry start = operands.block(1, at)[0];
  const Value step = operands.block(2, {})[0].re;
  Entry states{site * start.re, site * start.im};
  const auto draw = [&] {
    const Entry drawn{uniform(states.re, type), uniform(states.im, type)};
    states = {states.re * step, states.im * step};
    return drawn;
  };

  Block result = zeroBlock(node.type);
  for (Entry& entry : result) {
    const Entry first = draw();
    const Entry value = node.op == Op::Uniform ? first : gaussian(first.re, first.im);
    entry.re = value.re;
    if (!node.type.complex) continue;
    const Entry second = draw();
    entry.im = node.op == Op::Uniform ? second.re : value.im;
  }
  return result;
}

}  // namespace latjit::detail
