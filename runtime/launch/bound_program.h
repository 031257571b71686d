#pragma once

#include <latjit/detail/graph.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codegen/plan/program.h"

namespace latjit::detail {

struct Plan;
struct PreparedProgram;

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
    dead.clear();
    callSites.clear();
    waited = false;
    prepared = nullptr;
    plan = nullptr;
    batchSize = 0;
  }

  Program program;
  std::vector<Ref> fields;
  std::vector<Ref> scalars;
  std::vector<Ref> reductions;
  /// For each of the program's own fields, whether nothing reads it afterwards.
  std::vector<bool> dead;
  /// The executor's plans for it, once it has looked them up.
  std::shared_ptr<PreparedProgram> prepared;
  /// The plan whose temporaries follow those fields.
  const Plan* plan = nullptr;
  bool waited = false;  // its statements have returned to their callers
  /// If it has waited and is profiled, where each statement stands.
  std::vector<const std::string*> callSites;
  bool recorded = false;  // it runs again and again, so its fields keep their memory
  int batchSize = 0;      // 0 if nothing is batched
  std::vector<int> active;
};

}  // namespace latjit::detail
