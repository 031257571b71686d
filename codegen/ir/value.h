// Arithmetic on IR values. Constants fold at once and need no builder, so the same formulas
// evaluate host tensors and generate kernels.
//
// Multiplying by a constant 0 or 1 and adding a constant 0 vanish. The sign of a floating-point
// value is carried beside it, so a - b, b - a and -(a - b) are one instruction; the price is that
// the sign of a zero result is unspecified (but the same on every back end). Use `bitcast` where it
// matters. Operands have equal types; a C++ number takes the type of the other operand.
#pragma once

#include <cstdint>
#include <type_traits>

#include "codegen/ir/ir.h"

namespace latjit::ir {

class Builder;

struct Value {
  Builder* builder = nullptr;  // null for a constant
  std::int64_t bits = 0;       // an instruction's id, an integer, or the bits of a double
  Type type = Type::Void;
  bool negated = false;

  bool isConstant() const { return builder == nullptr; }
  int id() const { return static_cast<int>(bits); }
  /// The number that a constant holds.
  double real() const;
};

Value realConstant(Type type, double number);
Value integerConstant(Type type, std::int64_t number);

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <Number T>
Value constant(Type type, T number) {
  return isFloat(type) ? realConstant(type, static_cast<double>(number))
                       : integerConstant(type, static_cast<std::int64_t>(number));
}
inline Value i32(int number) { return constant(Type::I32, number); }
inline Value i64(std::int64_t number) { return constant(Type::I64, number); }
inline Value f64(double number) { return constant(Type::F64, number); }
inline Value boolean(bool truth) { return constant(Type::Bool, truth); }

Value operator-(Value a);
Value operator!(Value a);
Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator&(Value a, Value b);
Value operator|(Value a, Value b);
Value operator^(Value a, Value b);
Value operator<<(Value a, Value b);
Value operator>>(Value a, Value b);  // keeps the sign
Value operator==(Value a, Value b);
Value operator!=(Value a, Value b);
Value operator<(Value a, Value b);
Value operator<=(Value a, Value b);
inline Value operator>(Value a, Value b) { return b < a; }
inline Value operator>=(Value a, Value b) { return b <= a; }

// clang-format off
#define LATJIT_WITH_NUMBER(op)                                                           \
  template <Number T> Value operator op(Value a, T b) { return a op constant(a.type, b); } \
  template <Number T> Value operator op(T a, Value b) { return constant(b.type, a) op b; }
LATJIT_WITH_NUMBER(+) LATJIT_WITH_NUMBER(-) LATJIT_WITH_NUMBER(*) LATJIT_WITH_NUMBER(/)
LATJIT_WITH_NUMBER(&) LATJIT_WITH_NUMBER(|) LATJIT_WITH_NUMBER(^) LATJIT_WITH_NUMBER(<<)
LATJIT_WITH_NUMBER(>>) LATJIT_WITH_NUMBER(==) LATJIT_WITH_NUMBER(!=) LATJIT_WITH_NUMBER(<)
LATJIT_WITH_NUMBER(<=) LATJIT_WITH_NUMBER(>) LATJIT_WITH_NUMBER(>=)
#undef LATJIT_WITH_NUMBER

/// a b + c, rounded once.
Value fma(Value a, Value b, Value c);
// clang-format on
Value sqrt(Value a);
Value abs(Value a);
Value floor(Value a);
Value trunc(Value a);
Value shiftRightUnsigned(Value a, Value count);
/// The upper 16 bits of `upper`, above the lower (0) or upper (1) half of `pair`.
Value withHalf(Value upper, Value pair, int half);
Value select(Value condition, Value ifTrue, Value ifFalse);
/// As a C++ cast. A floating-point value must be within the range of an integer type.
Value convert(Value a, Type type);
/// Between a floating-point and an integer type of the same size.
Value bitcast(Value a, Type type);

}  // namespace latjit::ir
