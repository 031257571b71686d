// From one kernel of a plan to scalar IR.
#pragma once

#include "codegen/emit/target.h"
#include "codegen/ir/ir.h"
#include "codegen/lowering/trace.h"
#include "codegen/plan/program.h"

namespace latjit::detail {

/// Tensor operations are emitted one after another, whole; what no result needs is then removed.
/// Looped types are emitted one colour block at a time, inside loops over their spin indices.
ir::Function lower(const Program& kernel, const Target& target);

/// Lowers for a target that stands for all.
Trace traceLowering(const Program& kernel);

}  // namespace latjit::detail
