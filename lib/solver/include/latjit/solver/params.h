// What a solve is asked for, and what it reports.
#pragma once

#include <functional>

namespace latjit {

enum class SolverMethod {
  CG,        // on the normal equations, until |N^dagger (b - N x)| <= tolerance |N^dagger b|
  BiCGStab,  // until |b - N x| <= tolerance |b|
};

struct SolverParams {
  SolverMethod method = SolverMethod::CG;
  double tolerance = 1e-12;
  int maxIterations = 10000;  // over all restarts
};

/// Residuals are recomputed from the solution, never taken from the recursion.
struct SolveResult {
  int iterations = 0;
  int restarts = 0;
  double residual = 0;        // |b - N x| / |b|
  double methodResidual = 0;  // the ratio that the method holds against the tolerance
  /// The tolerance was below what rounding allows, and the solve ended at that floor instead.
  bool atRoundingFloor = false;
};

/// Sets x to the solution for the source b, or throws.
template <class Field>
using Solver = std::function<SolveResult(Field& x, const Field& b)>;

}  // namespace latjit
