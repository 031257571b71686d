// When a solve iterates, restarts, ends or fails. A solve is a series of cycles: each iterates
// until its recursive residual is small enough, and then the true residual decides.
#pragma once

#include <latjit/solver/params.h>

#include <string>
#include <vector>

namespace latjit::detail {

/// Throws unless the tolerance lies in (0, 1) and the iteration limit is positive.
void checkParams(const SolverParams& params);

/// The power of two that brings a norm near 1, or 0 for a norm of 0. Throws if it is not finite.
double unitScale(double norm);

/// Norms of the true residual r = b - N x.
struct Residuals {
  double system;  // |r|
  double method;  // what the method's recursion follows: |N^dagger r| for CG, and otherwise |r|
};

class Convergence {
 public:
  /// `epsilon` is that of the field's words, and `source` has the residuals of x = 0.
  Convergence(const SolverParams& params, double epsilon, Residuals source);

  /// Whether the cycle should take another iteration, which is then counted.
  bool continues(double recursiveResidual);

  /// Takes the true residuals at the end of a cycle, and says whether they meet the tolerance.
  bool meetsTolerance(Residuals residuals);

  /// If they did not: whether rounding explains them. `operatorNorm` is |N v| / |v| for some v.
  bool atRoundingFloor(double operatorNorm, double solutionNorm);

  /// If it does not: sets the aim of the next cycle, or throws if there is no hope.
  void restart(bool brokeDown);

  const SolveResult& result() const { return result_; }

 private:
  void record(const char* kind, double residual);
  [[noreturn]] void fail(const std::string& cause, const char* remedy) const;

  SolverParams params_;
  double epsilon_;
  Residuals source_;
  Residuals goals_;
  Residuals latest_;
  Residuals best_;
  double aim_;  // for the recursive residual
  double operatorNorm_ = 0;
  int stalls_ = 0;
  SolveResult result_;
  std::vector<std::string> history_;
};

}  // namespace latjit::detail
