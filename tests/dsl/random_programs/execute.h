// Runs a scenario through latjit's untyped graph.
#pragma once

#include "scenario.h"

namespace fuzz {

using Words = std::vector<double>;

struct Outcome {
  /// By variable and member. A field of one parity has zeros on the other.
  std::vector<std::vector<Words>> variables;
  std::vector<std::vector<Words>> copies;  // empty unless the variable was copied
  std::vector<Words> reductions;           // by statement
};

Outcome execute(const Scenario& scenario, const latjit::Geometry& geometry);

}  // namespace fuzz
