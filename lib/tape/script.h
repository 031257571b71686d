// The reverse pass as a list of instructions. It is derived once for all tapes whose steps have the
// same description, and then only run.
#pragma once

#include "reverse.h"
#include "stretch.h"

namespace latjit::detail::tape {

class Script {
 public:
  explicit Script(Derivation derivation);

  /// Returns the gradients. Each value is freed after its last use.
  Refs run(Frame frame);

 private:
  std::vector<Stretch> stretches_;
  std::vector<FlatFormula> gradients_;
  std::size_t slots_;
  std::set<int> inputs_;
};

/// It may leave the steps fit for nothing but giving up their frame.
std::shared_ptr<Script> scriptFor(Steps& steps);

std::int64_t scriptsDerived();
void forgetScripts();

}  // namespace latjit::detail::tape
