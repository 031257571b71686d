#include "codegen/rules/scalar_rules.h"

#include <latjit/error.h>

#include <algorithm>

#include "codegen/ir/builder.h"
#include "codegen/rules/elementary.h"
#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {
namespace {

using ir::Value;

Value elementary(Op op, Value a, Value b) {
  if (op == Op::Log && a.type == ir::Type::F32) return singleLog(a);
  const Value x = convert(a, ir::Type::F64);
  if (op == Op::Ldexp) return ldexp(x, convertWord(b, Word::I32));
  const Value y = convert(b, ir::Type::F64);
  switch (op) {
    case Op::Exp: return exp(x);
    case Op::Log: return log(x);
    case Op::Log10: return log10(x);
    case Op::Sin: return sin(x);
    case Op::Cos: return cos(x);
    case Op::Tan: return tan(x);
    case Op::Asin: return asin(x);
    case Op::Acos: return acos(x);
    case Op::Atan: return atan(x);
    case Op::Sinh: return sinh(x);
    case Op::Cosh: return cosh(x);
    case Op::Tanh: return tanh(x);
    case Op::Pow: return pow(withPositiveZero(x), y);
    case Op::Atan2: return atan2(withPositiveZero(x), withPositiveZero(y));
    case Op::Fmod: return fmod(x, y);
    default: throw InternalError("no expansion for a function");
  }
}

}  // namespace

Value withPositiveZero(Value a) {
  if (a.isConstant() || !isFloat(a.type)) return a;
  ir::Builder& builder = *a.builder;
  if (a.negated) return builder.settle(a);  // as 0 - x
  builder.uncounted(
      [&] { a = builder.compute(ir::Op::Add, a.type, {a, ir::constant(a.type, 0)}); });
  return a;
}

Value divide(Value a, Value b) {
  if (isFloat(a.type)) return a / withPositiveZero(b);
  const Value traps = (b == 0) | (b == -1);
  return select(traps, a * b, a / select(traps, ir::constant(b.type, 1), b));
}

Value applyScalarRule(const Node& node, Value a, Value b) {
  if (node.op >= Op::Exp) return convert(elementary(node.op, a, b), irType(node.type.word));
  const ir::Type common = std::max({a.type, b.type, irType(node.type.word)});
  a = convert(a, common);
  b = convert(b, common);
  switch (node.op) {
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return a ^ -1;
    case Op::Rem: return a - divide(a, b) * b;
    case Op::Shl: return a << (b & 31);
    case Op::Shr: return a >> (b & 31);
    case Op::Sqrt: return sqrt(a);
    case Op::Fabs: return isFloat(common) ? abs(a) : select(a < 0, -a, a);
    case Op::Floor: return floor(a);
    case Op::Ceil: return -floor(-a);
    default: throw InternalError("no scalar rule for an operation");
  }
}

}  // namespace latjit::detail
