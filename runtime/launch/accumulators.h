// The device memory in which all reductions of one program collect, and their one copy to the
// host. Sums into tables bring their own memory, and stay on the device.
#pragma once

#include <optional>

#include "codegen/lowering/arguments.h"
#include "codegen/rules/accumulator.h"
#include "runtime/launch/bound_program.h"
#include "runtime/memory/pool.h"

namespace latjit::detail {

struct LaunchLog;

class Accumulators {
 public:
  Accumulators(Lattice& lattice, const BoundProgram& bound);

  /// The device memory that these reductions take.
  std::size_t bytes(const std::vector<int>& slots) const;
  /// How many CPU threads can add to them at once.
  int mostWorkers(const std::vector<int>& slots) const;

  /// For a launch that starts with the `first` of the active members. Part of a pool operation.
  ReductionArgument argument(int slot, int first);

  /// Waits for the kernels, and gives each reduction its result. Sums into tables do not wait.
  void deliver(LaunchLog* log);

 private:
  /// Over all copies and all ranks.
  std::vector<PartialResult> collect();
  /// Leaves each sum into a table with the total over all ranks.
  void addTablesOverRanks(LaunchLog* log);
  /// The number of accumulators before those of this reduction.
  std::size_t startOf(std::size_t slot) const;

  Lattice& lattice_;
  const BoundProgram& bound_;
  int copies_ = 0;
  std::size_t copyBytes_ = 0;
  std::optional<Buffer> buffer_;
};

}  // namespace latjit::detail
