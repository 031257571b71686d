// Quark propagators: S = M^-1 source, with the columns as one batch if they fit.
#pragma once

#include <latjit/dsl.h>
#include <latjit/solver/params.h>

#include <vector>

namespace latjit {

/// Which source spins are solved for.
enum class QuarkSpins {
  Full,
  Upper,  // 0 and 1; columns 2 and 3 are minus those
  Lower,  // 2 and 3; columns 0 and 1 are copies of those
};

struct ColumnSolve {
  int colour = 0;
  int spin = 0;
  SolveResult result;
};

struct QuarkPropagator {
  LatticePropagator field;
  std::vector<ColumnSolve> columns;  // colour outer, spin inner
};

QuarkPropagator solvePropagator(const Solver<LatticeFermion>& solver,
                                const LatticePropagator& source,
                                QuarkSpins spins = QuarkSpins::Full);

/// The sum of |S|^2 over each slice along a direction, with no shift: Chroma's `prop_corr`.
std::vector<double> sliceNorms(const LatticePropagator& s, int direction);

}  // namespace latjit
