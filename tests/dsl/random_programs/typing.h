// The operand types that random programs use for each operation: those that have a meaning, less
// Booleans as numbers and the inverses of integers.
#pragma once

#include "scenario.h"

namespace fuzz {

inline constexpr int kVariants = 3;

int operandCount(Op op);

/// Not valid if the operation has no meaning. `variant` picks among the traces, and among the inner
/// products.
SiteType resultType(Op op, int variant, const std::vector<SiteType>& operands);

}  // namespace fuzz
