// The generator folds words that it knows, such as the imaginary part of a converted real: a known
// 0 times NaN is 0. A word from memory is never known, and there the product is NaN. So where the
// planner saves or adds a pass through memory, known words need care.
#pragma once

#include <vector>

#include "codegen/plan/program.h"

namespace latjit::detail {

/// The imm of an Op::Convert to the operand's own type: the value as if it had been stored and
/// loaded again, with no word known.
inline constexpr int kAsLoaded = 1;

/// False only if no word of the node is known. `below` has the answers for its operands.
bool holdsConstants(const std::vector<Node>& nodes, const Node& node,
                    const std::vector<bool>& below);

}  // namespace latjit::detail
