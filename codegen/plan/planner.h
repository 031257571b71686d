// Cuts a program into kernels, from its structure alone. After temporaries.h has split its
// statements, neighbours on the same sites share a kernel for as long as the code stays short and
// no field is both written and read at another site.
#pragma once

#include <cstdint>
#include <vector>

#include "codegen/plan/program.h"
#include "codegen/plan/temporaries.h"

namespace latjit::detail {

struct FieldUse {
  int slot;
  Parities read = 0;  // only where the value from before the kernel is needed
  Parities written = 0;
  bool lastUse = false;  // of a temporary

  bool inMemory() const { return (read | written) != 0; }
};

struct Step {
  /// Has slots of its own, and says All for Even and Odd: equal kernels are equal bytes.
  Program kernel;
  Sites sites = Sites::All;
  bool batched = false;
  bool plainCopy = false;  // fields[1] = fields[0] and nothing else
  /// For each of the kernel's slots, the program's.
  std::vector<FieldUse> fields;
  std::vector<int> scalars;
  std::vector<int> reductions;
};

struct Plan {
  std::vector<Step> steps;
  int firstTemporary = 0;
  std::vector<Temporary> temporaries;
};

/// Without `fused` each statement has a kernel of its own. The temporaries are the same.
Plan makePlan(const Program& program, bool fused = true);

}  // namespace latjit::detail
