// The reverse pass: from the steps of a tape to the instructions that give the gradients.
#pragma once

#include "steps.h"

namespace latjit::detail::tape {

struct Derivation {
  std::vector<Instruction> instructions;
  std::vector<FlatFormula> gradients;  // of the watched fields, in their order
  std::size_t slots = 0;
};

/// Nothing runs, and no field's value is looked at.
Derivation reverse(Steps& steps);

}  // namespace latjit::detail::tape
