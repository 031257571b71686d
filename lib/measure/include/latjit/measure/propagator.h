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

template <class Field>
struct SolvedPropagator {
  Field field;
  std::vector<ColumnSolve> columns;  // colour outer, spin inner
};

using QuarkPropagator = SolvedPropagator<LatticePropagator>;

/// The source has a matrix in place of each vector of the solver's type. Only four spins can be
/// halved. If the solver works on `layers`, fewer columns fit at once.
SolvedPropagator<AnyField> solvePropagator(const AnySolver& solver, const AnyField& source,
                                           QuarkSpins spins = QuarkSpins::Full, int layers = 0);

QuarkPropagator solvePropagator(const Solver<LatticeFermion>& solver,
                                const LatticePropagator& source,
                                QuarkSpins spins = QuarkSpins::Full);

/// For quarks without spin, such as staggered ones.
SolvedPropagator<LatticeColorMatrix> solvePropagator(const Solver<LatticeColorVector>& solver,
                                                     const LatticeColorMatrix& source);

/// The sum over each slice along a direction.
std::vector<double> sliceSums(const Expr<LatticeReal::Site>& density, int direction);

/// The sum of |S|^2 over each slice along a direction, with no shift: Chroma's `prop_corr`.
std::vector<double> sliceNorms(const AnyField& s, int direction);

}  // namespace latjit
