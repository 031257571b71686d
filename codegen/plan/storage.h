// Decides what the kernels of a plan store, and in which temporaries.
#pragma once

#include <vector>

#include "codegen/plan/planner.h"

namespace latjit::detail {

/// A value that only its own kernel reads stays in registers. `dies` tells for each of the
/// program's own fields whether nothing reads it afterwards. The steps' other slots are mapped to
/// new entries of `plan.temporaries`, which values share if their lives do not overlap.
void settleStorage(Plan& plan, const std::vector<bool>& dies);

}  // namespace latjit::detail
