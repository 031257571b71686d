// QDP++'s random fields. The generator multiplies a state modulo 2^47. Word k at the site of rank r
// comes from the state s a^(r+1) b^k, so the operands are the field a^(r+1), the value of s b^k at
// the start of each colour block, and b.
#pragma once

#include "codegen/tensor_rules.h"

namespace latjit::detail {

/// For Op::Uniform and Op::Gaussian.
Block applyRandomRule(const Node& node, Operands& operands, const Spin& at);

}  // namespace latjit::detail
