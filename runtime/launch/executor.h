// Runs programs on one lattice: looks up or makes the plan, and launches its steps in order.
#pragma once

#include <latjit/detail/graph.h>

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "codegen/plan/planner.h"
#include "runtime/launch/launcher.h"

namespace latjit::detail {

/// A hash of its bytes.
std::uint64_t keyOf(const Program& program);

struct PreparedPlan {
  Plan plan;
  std::vector<Launcher*> launchers{};  // for each step
  std::vector<int> lastSteps{};        // for each slot; absent if no step uses it
};

struct PreparedProgram {
  Program program;
  PreparedPlan fused;
  std::optional<PreparedPlan> apart{};  // for a pool that is too small for that
  bool seenAsWindow = false;
  std::optional<Kernel*> missingKernel{};
};

class Executor {
 public:
  explicit Executor(Lattice& lattice) : lattice_(lattice) {}

  /// Adds the temporaries to `bound.fields`. Unless the program is recorded, they and the dead
  /// fields lose their memory after their last use. Waits only if there are reductions to the host.
  void run(BoundProgram& bound, LaunchLog* log = nullptr);
  /// Only tells the cache of its kernels, and makes every result 1.
  void declare(const BoundProgram& bound);
  void declareKernels(const Program& program);

  /// True the first time that it is asked of a program.
  bool isNewWindow(BoundProgram& bound) {
    return !std::exchange(prepare(bound).seenAsWindow, true);
  }
  /// One that the program needs, and that is neither cached nor can be compiled; or null.
  Kernel* missingKernel(BoundProgram& bound);

 private:
  PreparedPlan preparePlan(const Program& program, bool fused);
  std::shared_ptr<PreparedProgram> prepare(const Program& program);
  PreparedProgram& prepare(BoundProgram& bound);
  /// Whether the pool has room for each kernel.
  bool fusionFits(const Plan& plan, const BoundProgram& bound) const;
  void addTemporaries(const Plan& plan, BoundProgram& bound) const;
  void runSteps(const PreparedPlan& prepared, BoundProgram& bound, LaunchLog* log);

  Lattice& lattice_;
  std::unordered_multimap<std::uint64_t, std::shared_ptr<PreparedProgram>> prepared_;
  std::size_t preparedNodes_ = 0;
  std::map<std::pair<const Kernel*, Sites>, std::unique_ptr<Launcher>> launchers_;
};

}  // namespace latjit::detail
