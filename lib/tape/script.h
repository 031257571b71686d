// The reverse pass as a list of instructions. It is derived once for all tapes whose steps have the
// same description, and then only run.
#pragma once

#include "steps.h"

namespace latjit::detail::tape {

struct Script {
  std::vector<Instruction> instructions;
  std::vector<FlatFormula> gradients;  // of the watched fields, in their order
  std::size_t slots = 0;
  std::vector<int> unusedSlots;
};

/// It may leave the steps fit for nothing but giving up their frame.
std::shared_ptr<const Script> scriptFor(Steps& steps);

/// Returns the gradients. Each value is freed after its last use.
Refs runScript(const Script& script, Frame frame);

std::int64_t scriptsDerived();
void forgetScripts();

}  // namespace latjit::detail::tape
