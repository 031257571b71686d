// Comparisons, integer operations and mathematical functions of real scalars. None of them traps,
// since programs compute on sites that they never set.
#pragma once

#include "codegen/ir/value.h"
#include "codegen/plan/program.h"

namespace latjit::detail {

/// The same value, but +0 for any zero. The sign of a zero depends on how a formula is cut into
/// kernels, loops and messages, so neither a stored word nor any other number may depend on it.
ir::Value withPositiveZero(ir::Value a);

/// a / b. An integer divided by 0 is 0.
ir::Value divide(ir::Value a, ir::Value b);

/// For Op::Less and all after it. Operands promote to a common word; a unary operation ignores b.
ir::Value applyScalarRule(const Node& node, ir::Value a, ir::Value b);

}  // namespace latjit::detail
