// The size of the code that an expression becomes, and its work, estimated from its structure.
// The planner weighs its choices by prices, whose unit is a byte that one site moves to or from
// memory. They are the same for every machine and volume, and so are the kernels.
#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "codegen/plan/program.h"

namespace latjit::detail {

/// Of one more kernel, which counts on small lattices.
inline constexpr double kLaunchPrice = 96;
/// Of a byte that comes from a cache.
inline constexpr double kCachedPrice = 0.25;

struct Cost {
  int operations = 0;  // straight-line; a loop's body counts once
  int argumentBytes = 0;
  int depth = 0;
  int loadedBytes = 0;   // at all offsets
  double workPrice = 0;  // of the arithmetic, with all passes of its loops

  Cost& operator+=(const Cost& other);
  /// Compile time grows as the square of straight-line code, so kernels are kept small.
  bool fitsKernel() const;
  /// The largest share of any limit.
  double load() const;
};

/// What it adds to the time of compiling that two pieces of code are in one kernel.
double priceOfJoining(const Cost& a, const Cost& b);

/// Operations that move words about and compute nothing.
bool onlyMoves(Op op);

/// What a kernel has already, and at which offset: Op::Field or Op::Scalar with its slot, or
/// another operation with its node.
using KnownOperands = std::set<std::tuple<Op, int, Offset>>;

/// The cost of `root`, where any other node marked in `stored` is read from a field. Operands in
/// `known` cost nothing, and the others are added to it.
Cost costOf(const std::vector<Node>& nodes, int root, const std::vector<bool>& stored = {},
            KnownOperands* known = nullptr);

/// What storing or summing the root's value adds.
Cost costOfAction(const Statement& statement, const Node& root);

}  // namespace latjit::detail
