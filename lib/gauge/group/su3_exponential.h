#pragma once

#include <latjit/gauge/su3.h>

namespace latjit::detail {

/// exp(X) for a traceless anti-Hermitian X. While a tape records, it has a written rule.
ColorMatrixExpr su3Exponential(const ColorMatrixExpr& x);

}  // namespace latjit::detail
