// The operand types that the front end accepts for each operation, as a run-time table.
#pragma once

#include "scenario.h"

namespace fuzz {

inline constexpr int kVariants = 3;

int operandCount(Op op);

/// Not valid if the operation has no meaning. `variant` picks among the traces, and among the inner
/// products.
SiteType resultType(Op op, int variant, const std::vector<SiteType>& operands);

}  // namespace fuzz
