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

class Executor {
 public:
  explicit Executor(Lattice& lattice) : lattice_(lattice) {}

  /// Adds the temporaries to `bound.fields`. Waits only if there are reductions to the host.
  void run(BoundProgram& bound, LaunchLog* log = nullptr);
  /// Only tells the cache of its kernels, and makes every result 1.
  void declare(const BoundProgram& bound);

 private:
  struct Prepared {
    Program program;
    bool fused;
    Plan plan;
    std::vector<Launcher*> launchers;  // for each step
  };

  const Prepared& prepare(const Program& program, bool fused);
  /// Whether the pool has room for each kernel that joins several statements.
  bool fusionFits(const Plan& plan, const BoundProgram& bound) const;
  void addTemporaries(const Plan& plan, BoundProgram& bound) const;

  Lattice& lattice_;
  std::unordered_multimap<std::uint64_t, Prepared> prepared_;
  std::map<std::pair<const Kernel*, Sites>, std::unique_ptr<Launcher>> launchers_;
};

}  // namespace latjit::detail
