#pragma once

#include <latjit/detail/graph.h>

#include <span>
#include <vector>

#include "codegen/plan/program.h"

namespace latjit::detail {

/// A program with what stands in each of its slots.
struct BoundProgram {
  /// The members that a batched operand or step runs for, and for any other just 0.
  std::span<const int> membersFor(bool batched) const {
    static constexpr int kOnly = 0;
    return batched ? std::span<const int>(active) : std::span<const int>(&kOnly, 1);
  }

  /// Keeps the vectors' memory.
  void clear() {
    program.nodes.clear();
    program.statements.clear();
    fields.clear();
    scalars.clear();
    reductions.clear();
    batchSize = 0;
  }

  Program program;
  std::vector<Ref> fields;
  std::vector<Ref> scalars;
  std::vector<Ref> reductions;
  bool recorded = false;  // it runs again and again, so its fields keep their memory
  int batchSize = 0;      // 0 if nothing is batched
  std::vector<int> active;
};

}  // namespace latjit::detail
