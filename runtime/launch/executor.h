// Runs programs on one lattice: looks up or makes the plan, and launches its steps in order.
#pragma once

#include <latjit/detail/graph.h>

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "codegen/plan/planner.h"
#include "runtime/launch/launcher.h"

namespace latjit::detail {

/// A hash of its bytes.
std::uint64_t keyOf(const Program& program);

class Executor {
 public:
  explicit Executor(Lattice& lattice) : lattice_(lattice) {}

  /// Adds the temporaries to `bound.fields`. Unless the program is recorded, they and the dead
  /// fields lose their memory after their last use. Waits only if there are reductions to the host.
  void run(BoundProgram& bound, LaunchLog* log = nullptr);
  /// Only tells the cache of its kernels, and makes every result 1.
  void declare(const BoundProgram& bound);

 private:
  struct Prepared {
    Program program;
    bool fused;
    Plan plan;
    std::vector<Launcher*> launchers;  // for each step
    std::vector<int> lastSteps;        // for each slot; absent if no step uses it
  };

  const Prepared& prepare(const Program& program, bool fused);
  /// Whether the pool has room for each kernel.
  bool fusionFits(const Plan& plan, const BoundProgram& bound) const;
  void addTemporaries(const Plan& plan, BoundProgram& bound) const;
  void runSteps(const Prepared& prepared, BoundProgram& bound, LaunchLog* log);

  Lattice& lattice_;
  std::unordered_multimap<std::uint64_t, Prepared> prepared_;
  std::map<std::pair<const Kernel*, Sites>, std::unique_ptr<Launcher>> launchers_;
};

}  // namespace latjit::detail
