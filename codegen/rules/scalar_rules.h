// Comparisons, integer operations and mathematical functions of real scalars. None of them traps,
// since programs compute on sites that they never set.
#pragma once

#include "codegen/ir/value.h"
#include "codegen/plan/program.h"

namespace latjit::detail {

/// a / b. An integer divided by 0 is 0.
ir::Value divide(ir::Value a, ir::Value b);

/// For Op::Less and all after it. Operands promote to a common word; a unary operation ignores b.
ir::Value applyScalarRule(const Node& node, ir::Value a, ir::Value b);

}  // namespace latjit::detail
