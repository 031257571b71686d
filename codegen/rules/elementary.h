// Elementary functions, expanded into IR: kernels call no library, so all back ends agree.
//
// Arguments and results are doubles (single precision widens and rounds back). Every function is
// within 2 ulp over its whole domain, and follows C for infinities, NaN and arguments outside the
// domain. Constant arguments fold, so the functions also run on the host without a builder.
#pragma once

#include "codegen/ir/value.h"

namespace latjit::ir {

Value exp(Value x);
Value log(Value x);
/// Of a float, and in floats throughout.
Value singleLog(Value x);
Value log10(Value x);
Value pow(Value x, Value y);

Value sin(Value x);
Value cos(Value x);
Value tan(Value x);
/// For |x| <= 8 only, at a quarter of the cost. The sign of a zero result is unspecified.
Value sinNearZero(Value x);
Value cosNearZero(Value x);

Value asin(Value x);
Value acos(Value x);
Value atan(Value x);
Value atan2(Value y, Value x);

Value sinh(Value x);
Value cosh(Value x);
Value tanh(Value x);

/// Exact. Loops until every lane is done, so all lanes of a warp must reach it.
Value fmod(Value x, Value y);
/// x 2^n for a 32-bit integer n, rounded once.
Value ldexp(Value x, Value n);

}  // namespace latjit::ir
