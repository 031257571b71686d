// Turns a program into kernels, from its structure alone, with the bits that its statements would
// give one by one. The passes are, in order: lives.h, forwarding.h, sharing.h, temporaries.h,
// grouping.h and storage.h.
#pragma once

#include <cstdint>
#include <vector>

#include "codegen/plan/program.h"

namespace latjit::detail {

struct FieldUse {
  int slot;
  Parities read = 0;  // only where the value from before the kernel is needed
  Parities written = 0;
  bool lastUse = false;  // of a temporary, or of a field that has died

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

struct Temporary {
  SiteType type;
  bool batched;
  Sites sites;  // never Masked

  bool operator==(const Temporary&) const = default;
};

struct Plan {
  std::vector<Step> steps;  // none, if nothing reads what the program writes
  int firstTemporary = 0;   // they take the field slots after those of the program
  std::vector<Temporary> temporaries;
};

/// Without `fused` each statement runs as it is, in kernels of its own, which need the least memory
/// at once.
Plan makePlan(const Program& given, bool fused = true);

}  // namespace latjit::detail
