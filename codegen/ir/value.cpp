#include "codegen/ir/value.h"

#include <latjit/error.h>

#include <bit>
#include <cmath>
#include <utility>

#include "codegen/ir/builder.h"

namespace latjit::ir {
namespace {

void requireSameType(const Value& a, const Value& b) {
  if (a.type != b.type) throw InternalError("IR operands of different types");
}

bool is(const Value& a, int number) { return a.isConstant() && a.real() == number; }
std::uint64_t unsignedBits(const Value& a) { return static_cast<std::uint64_t>(a.bits); }
Value negateIf(bool negate, Value a) { return negate ? -a : a; }

/// Strips the sign off a floating-point value, and says whether it was negative.
bool takeSign(Value& a) {
  const bool negative = a.isConstant() ? isFloat(a.type) && a.real() < 0 : a.negated;
  a = negateIf(negative, a);
  return negative;
}

/// The canonical order for commutative operations: older first, constants last.
void order(Value& a, Value& b) {
  if (a.isConstant() || (!b.isConstant() && b.id() < a.id())) std::swap(a, b);
}

Value emit(Op op, Type type, std::initializer_list<Value> operands) {
  for (const Value& operand : operands) {
    if (!operand.isConstant()) return operand.builder->compute(op, type, operands);
  }
  throw InternalError("an IR operation on constants was not folded");
}

/// Single precision may fold through double: rounding twice is harmless for + - * / and sqrt.
template <class Fold>
Value fold(const Value& a, const Value& b, Fold operation) {
  return isFloat(a.type) ? realConstant(a.type, operation(a.real(), b.real()))
                         : constant(a.type, operation(unsignedBits(a), unsignedBits(b)));
}

template <class Fold>
Value compare(Op op, const Value& a, const Value& b, Fold relation) {
  requireSameType(a, b);
  if (!a.isConstant() || !b.isConstant()) return emit(op, Type::Bool, {a, b});
  return boolean(isFloat(a.type) ? relation(a.real(), b.real()) : relation(a.bits, b.bits));
}

template <class Fold>
Value shiftBits(Op op, const Value& a, const Value& count, Fold operation) {
  requireSameType(a, count);
  if (is(a, 0) || is(count, 0)) return a;
  if (!a.isConstant() || !count.isConstant()) return emit(op, a.type, {a, count});
  return constant(a.type, operation(count.bits & (8 * bytesOf(a.type) - 1)));
}

Value unary(Op op, const Value& a, double (*operation)(double)) {
  return a.isConstant() ? realConstant(a.type, operation(a.real())) : emit(op, a.type, {a});
}

Value convertConstant(const Value& a, Type type) {
  if (isFloat(type)) {
    return type == Type::F32 && !isFloat(a.type) ? realConstant(type, static_cast<float>(a.bits))
                                                 : realConstant(type, a.real());
  }
  if (!isFloat(a.type)) return integerConstant(type, a.bits);
  // A select may discard the result for a value out of range, so that must be harmless.
  return std::fabs(a.real()) < 0x1p63 ? constant(type, a.real()) : integerConstant(type, 0);
}

}  // namespace

double Value::real() const {
  return isFloat(type) ? std::bit_cast<double>(bits) : static_cast<double>(bits);
}

Value realConstant(Type type, double number) {
  const double rounded = type == Type::F32 ? static_cast<float>(number) : number;
  return {nullptr, std::bit_cast<std::int64_t>(rounded), type, false};
}

Value integerConstant(Type type, std::int64_t number) {
  if (type == Type::Bool) number = number != 0 ? 1 : 0;
  if (type == Type::I32) number = static_cast<std::int32_t>(number);
  return {nullptr, number, type, false};
}

Value operator-(Value a) {
  if (!isFloat(a.type)) return 0 - a;
  if (a.isConstant()) return realConstant(a.type, 0 - a.real());
  a.negated = !a.negated;
  return a;
}

Value operator!(Value a) { return a ^ true; }

Value operator+(Value a, Value b) {
  requireSameType(a, b);
  if (a.isConstant() && b.isConstant()) return fold(a, b, [](auto x, auto y) { return x + y; });
  order(a, b);
  if (is(b, 0)) return a;
  const bool negative = takeSign(a);
  const bool differ = takeSign(b) != negative;
  return negateIf(negative, emit(differ ? Op::Sub : Op::Add, a.type, {a, b}));
}

Value operator-(Value a, Value b) {
  requireSameType(a, b);
  if (a.isConstant() && b.isConstant()) return fold(a, b, [](auto x, auto y) { return x - y; });
  if (isFloat(a.type)) return a + -b;
  return is(b, 0) ? a : emit(Op::Sub, a.type, {a, b});
}

Value operator*(Value a, Value b) {
  requireSameType(a, b);
  if (a.isConstant() && b.isConstant()) return fold(a, b, [](auto x, auto y) { return x * y; });
  order(a, b);
  if (is(b, 0)) return b;
  const bool negative = takeSign(a) != takeSign(b);
  return negateIf(negative, is(b, 1) ? a : emit(Op::Mul, a.type, {a, b}));
}

Value operator/(Value a, Value b) {
  requireSameType(a, b);
  if (a.isConstant() && b.isConstant()) {
    return isFloat(a.type) ? realConstant(a.type, a.real() / b.real())
                           : integerConstant(a.type, a.bits / b.bits);
  }
  if (is(b, 1)) return a;
  const bool negative = takeSign(a);  // b keeps its sign, or 1 / (x - x) could be -infinity
  return negateIf(negative, emit(Op::Div, a.type, {a, b}));
}

Value fma(Value a, Value b, Value c) {
  requireSameType(a, b);
  requireSameType(a, c);
  if (!isFloat(a.type)) return a * b + c;
  if (a.isConstant() && b.isConstant() && c.isConstant()) {
    const auto single = [](const Value& x) { return static_cast<float>(x.real()); };
    return realConstant(a.type, a.type == Type::F32 ? std::fma(single(a), single(b), single(c))
                                                    : std::fma(a.real(), b.real(), c.real()));
  }
  order(a, b);
  const auto exactFactor = [](const Value& x) { return is(x, 0) || is(x, 1) || is(x, -1); };
  if (is(c, 0) || exactFactor(a) || exactFactor(b)) return a * b + c;
  const bool negative = takeSign(a) != takeSign(b);
  const bool differ = takeSign(c) != negative;
  return negateIf(negative, emit(differ ? Op::Fms : Op::Fma, a.type, {a, b, c}));
}

Value operator&(Value a, Value b) {
  requireSameType(a, b);
  if (a.isConstant() && b.isConstant()) return constant(a.type, a.bits & b.bits);
  order(a, b);
  if (is(b, 0)) return b;
  return a.type == Type::Bool && is(b, 1) ? a : emit(Op::And, a.type, {a, b});
}

Value operator|(Value a, Value b) {
  requireSameType(a, b);
  if (a.isConstant() && b.isConstant()) return constant(a.type, a.bits | b.bits);
  order(a, b);
  return is(b, 0) ? a : emit(Op::Or, a.type, {a, b});
}

Value operator^(Value a, Value b) {
  requireSameType(a, b);
  if (a.isConstant() && b.isConstant()) return constant(a.type, a.bits ^ b.bits);
  order(a, b);
  return is(b, 0) ? a : emit(Op::Xor, a.type, {a, b});
}

Value operator<<(Value a, Value b) {
  return shiftBits(Op::Shl, a, b, [&](auto count) { return unsignedBits(a) << count; });
}

Value operator>>(Value a, Value b) {
  return shiftBits(Op::Shr, a, b, [&](auto count) { return a.bits >> count; });
}

Value shiftRightUnsigned(Value a, Value count) {
  const std::uint64_t bits = a.type == Type::I32 ? unsignedBits(a) & 0xffffffff : unsignedBits(a);
  return shiftBits(Op::ShrUnsigned, a, count, [&](auto by) { return bits >> by; });
}

Value operator==(Value a, Value b) {
  return compare(Op::Equal, a, b, [](auto x, auto y) { return x == y; });
}
Value operator!=(Value a, Value b) {
  return compare(Op::NotEqual, a, b, [](auto x, auto y) { return x != y; });
}
Value operator<(Value a, Value b) {
  return compare(Op::Less, a, b, [](auto x, auto y) { return x < y; });
}
Value operator<=(Value a, Value b) {
  return compare(Op::LessEqual, a, b, [](auto x, auto y) { return x <= y; });
}

Value sqrt(Value a) {
  return unary(Op::Sqrt, a, [](double x) { return std::sqrt(x); });
}
Value abs(Value a) {
  takeSign(a);
  return unary(Op::Abs, a, [](double x) { return std::fabs(x); });
}
Value floor(Value a) {
  return unary(Op::Floor, a, [](double x) { return std::floor(x); });
}
Value trunc(Value a) {
  return unary(Op::Trunc, a, [](double x) { return std::trunc(x); });
}

Value withHalf(Value upper, Value pair, int half) {
  if (pair.isConstant()) return (upper & ~0xffff) | ((pair >> (16 * half)) & 0xffff);
  return emit(half == 0 ? Op::LowHalf : Op::HighHalf, Type::I32, {upper, pair});
}

Value select(Value condition, Value ifTrue, Value ifFalse) {
  requireSameType(ifTrue, ifFalse);
  if (condition.isConstant()) return condition.bits != 0 ? ifTrue : ifFalse;
  if (ifTrue.builder == ifFalse.builder && ifTrue.bits == ifFalse.bits &&
      ifTrue.negated == ifFalse.negated) {
    return ifTrue;
  }
  if (ifTrue.negated && ifFalse.isConstant() && ifFalse.bits == 0)
    return -select(condition, -ifTrue, ifFalse);
  if (ifTrue.negated && ifFalse.negated) return -select(condition, -ifTrue, -ifFalse);
  return emit(Op::Select, ifTrue.type, {condition, ifTrue, ifFalse});
}

Value convert(Value a, Type type) {
  if (a.type == type) return a;
  if (type == Type::Bool) return a != 0;
  if (a.isConstant()) return convertConstant(a, type);
  if (a.type == Type::Bool) return select(a, constant(type, 1), constant(type, 0));
  const bool negative = isFloat(type) && takeSign(a);
  return negateIf(negative, emit(Op::Convert, type, {a}));
}

Value bitcast(Value a, Type type) {
  if (!a.isConstant()) return emit(Op::Bitcast, type, {a});
  if (type == Type::F32) return realConstant(type, std::bit_cast<float>(a.id()));
  if (type == Type::I32) return i32(std::bit_cast<std::int32_t>(static_cast<float>(a.real())));
  a.type = type;
  return a;
}

}  // namespace latjit::ir
