// The size of the code that an expression becomes, estimated from its structure.
#pragma once

#include <vector>

#include "codegen/program.h"

namespace latjit::detail {

struct Cost {
  int operations = 0;  // straight-line; a loop's body counts once
  int argumentBytes = 0;
  int depth = 0;

  Cost& operator+=(const Cost& other);
  /// Compile time grows as the square of straight-line code, so kernels are kept small.
  bool fitsKernel() const;
  /// The largest share of any limit.
  double load() const;
};

/// The cost of `root`, where any other node marked in `stored` is read from a field.
Cost costOf(const std::vector<Node>& nodes, int root, const std::vector<bool>& stored);

/// What storing or summing the root's value adds.
Cost costOfAction(Action action, const Node& root);

}  // namespace latjit::detail
