// Puts statements into kernels. Statements on the same sites share one if no field is both written
// and read at another site, the code stays short, and what they have in common is worth the longer
// compilation (cost.h). A statement may pass others on which it does not depend.
#pragma once

#include <vector>

#include "codegen/plan/planner.h"

namespace latjit::detail {

/// `split` comes from introduceTemporaries, whose slots start at `firstSplit`. Without `fused`
/// each statement has a kernel of its own. All assignments are still stored.
std::vector<Step> groupIntoKernels(const Program& split, int firstSplit, bool fused);

}  // namespace latjit::detail
