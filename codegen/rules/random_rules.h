// Random fields, from the generator that a node's imm names.
//
// 0: QDP++'s, which multiplies a state modulo 2^47. Word k at the site of rank r comes from the
// state s a^(r+1) b^k, so the operands are the field a^(r+1), the value of s b^k at the start of
// each colour block, and b.
//
// 1: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The operands are the site's number r and
// the pair (seed, stream). The seed is the key. Entry k of a site, real or complex, comes from the
// counter whose low half is r + 2^48 k and whose high half is the stream.
#pragma once

#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {

/// For Op::Uniform and Op::Gaussian.
Block applyRandomRule(const Node& node, Operands& operands, const Spin& at);

}  // namespace latjit::detail
