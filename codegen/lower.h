// From one kernel of a plan to scalar IR.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "codegen/ir.h"
#include "codegen/program.h"
#include "codegen/target.h"
#include "codegen/value.h"

namespace latjit::detail {

/// Tensor operations are emitted one after another, whole; what no result needs is then removed.
/// Looped types are emitted one colour block at a time, inside loops over their spin indices.
ir::Function lower(const Program& kernel, const Target& target);

/// How one shift node was evaluated.
struct ShiftTrace {
  std::set<Offset> offsets;
  bool looped = false;  // with spin indices that are not constants
  /// Otherwise: the result, by statement and offset.
  std::map<std::pair<int, Offset>, std::vector<ir::Value>> words;
};

/// Lowers for a target that stands for all, and notes what became of each shift, by node.
ir::Function lowerTracingShifts(const Program& kernel, std::map<int, ShiftTrace>& traces);

}  // namespace latjit::detail
