// The size of the code that an expression becomes, estimated from its structure.
#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "codegen/plan/program.h"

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

/// The fields and host values that a kernel has already: Op::Field or Op::Scalar, slot and offset.
using KnownOperands = std::set<std::tuple<Op, int, Offset>>;

/// The cost of `root`, where any other node marked in `stored` is read from a field. Operands in
/// `known` cost nothing, and the others are added to it.
Cost costOf(const std::vector<Node>& nodes, int root, const std::vector<bool>& stored,
            KnownOperands* known = nullptr);

/// What storing or summing the root's value adds.
Cost costOfAction(const Statement& statement, const Node& root);

}  // namespace latjit::detail
