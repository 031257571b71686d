// Conversions, logic and functions of real scalars.
#include <algorithm>
#include <cmath>

#include "reference.h"

namespace fuzz {
namespace {

double integerResult(Op op, std::int64_t a, std::int64_t b) {
  const auto wrapped = [](std::int64_t x) { return static_cast<std::int32_t>(x); };
  switch (op) {
    case Op::Neg: return wrapped(-a);
    case Op::Add: return wrapped(a + b);
    case Op::Sub: return wrapped(a - b);
    case Op::Mul: return wrapped(a * b);
    case Op::Div: return wrapped(b == 0 ? 0 : a / b);
    case Op::Rem: return wrapped(b == 0 ? a : a % b);
    case Op::And: return wrapped(a & b);
    case Op::Or: return wrapped(a | b);
    case Op::Xor: return wrapped(a ^ b);
    case Op::Not: return wrapped(~a);
    case Op::Shl: return wrapped(a << (b & 31));
    case Op::Shr: return wrapped(a >> (b & 31));
    default: return wrapped(std::abs(a));
  }
}

double realResult(Op op, double x, double y) {
  switch (op) {
    case Op::Sqrt: return std::sqrt(x);
    case Op::Floor: return std::floor(x);
    case Op::Ceil: return std::ceil(x);
    case Op::Exp: return std::exp(x);
    case Op::Log: return std::log(x);
    case Op::Log10: return std::log10(x);
    case Op::Sin: return std::sin(x);
    case Op::Cos: return std::cos(x);
    case Op::Tan: return std::tan(x);
    case Op::Asin: return std::asin(x);
    case Op::Acos: return std::acos(x);
    case Op::Atan: return std::atan(x);
    case Op::Sinh: return std::sinh(x);
    case Op::Cosh: return std::cosh(x);
    case Op::Tanh: return std::tanh(x);
    case Op::Pow: return std::pow(x, y);
    case Op::Atan2: return std::atan2(x, y);
    case Op::Fmod: return std::fmod(x, y);
    case Op::Ldexp: return x * std::exp2(std::trunc(y));
    default: return std::abs(x);
  }
}

Number exactIf(bool certain, double value) { return {value, certain ? 0 : kUnknown}; }

Number compared(Op op, const Number& a, const Number& b) {
  const double x = a.value.real();
  const double y = b.value.real();
  const double error = a.error + b.error;
  const bool less = op == Op::Less || op == Op::LessEqual || op == Op::NotEqual;
  const bool equal = op == Op::LessEqual || op == Op::Equal;
  const bool result = x < y ? less : x == y ? equal : op == Op::NotEqual;
  return exactIf(error == 0 || std::abs(x - y) > error, result ? 1 : 0);
}

/// The error is the function's spread over the corners of its operands' ranges, and 2 ulp.
Number function(Op op, Word word, const Number& a, const Number& b) {
  const double x = a.value.real();
  const double y = b.value.real();
  const double value = realResult(op, x, y);
  // The sign of a zero picks the branch of atan2, and the reference does not follow it.
  const bool onCut = op == Op::Atan2 && x == 0 && y <= 0;
  const bool manyPeriods =
      op == Op::Fmod && !(std::abs(x / y) * b.error + a.error < std::abs(y) / 4);
  if (onCut || manyPeriods || !(a.error + b.error < 0.01)) return {value, kUnknown};
  double spread = 0;
  for (const double dx : {-a.error, a.error}) {
    for (const double dy : {-b.error, b.error}) {
      const double corner = realResult(op, x + dx, y + dy);
      spread = std::isfinite(corner) ? std::max(spread, std::abs(corner - value)) : kUnknown;
    }
  }
  // Across a jump of fmod, the extremes are not at the corners.
  if (op == Op::Fmod && spread > std::abs(y) / 2) return {value, kUnknown};
  const bool exact = op == Op::Fabs || op == Op::Floor || op == Op::Ceil;
  return {value, spread + (exact ? 0 : 3 * roundoff(word) * std::abs(value))};
}

}  // namespace

Number applyToScalars(Op op, Word word, const Number& a, const Number& b) {
  if (op >= Op::Less && op <= Op::NotEqual) return compared(op, a, b);
  if (isFloat(word)) return function(op, word, a, b);
  const double value = integerResult(op, static_cast<std::int64_t>(a.value.real()),
                                     static_cast<std::int64_t>(b.value.real()));
  return exactIf(a.error + b.error == 0, word == Word::Bool ? static_cast<int>(value) & 1 : value);
}

Number converted(const Number& number, Word word) {
  const double x = number.value.real();
  if (word == Word::Bool) return compared(Op::NotEqual, number, {});
  if (word == Word::I32) {
    const bool certain = std::trunc(x - number.error) == std::trunc(x + number.error);
    return exactIf(certain, x >= -0x1p31 && x < 0x1p31 ? std::trunc(x) : 0);
  }
  const double y = number.value.imag();
  const bool representable = static_cast<float>(x) == x && static_cast<float>(y) == y;
  if (word == Word::F64 || (representable && number.error == 0)) return number;
  return {number.value, number.error + roundoff(word) / 2 * (std::abs(x) + std::abs(y))};
}

}  // namespace fuzz
