// When a solve restarts, ends or fails. A solve is a series of cycles: each iterates until its
// recursive residual is small enough, and then the true residual decides.
#pragma once

#include <latjit/error.h>
#include <latjit/solver/detail/cycle.h>
#include <latjit/solver/params.h>

#include <string>
#include <vector>

namespace latjit::detail {

/// Met on all ranks alike.
struct SolveFailure : Error {
  using Error::Error;
};

/// Throws unless every number is within its range.
void checkParams(const SolverParams& params);
void checkShifts(const std::vector<double>& shifts);

/// The power of two that brings a norm near 1, or 0 for a norm of 0. Throws if it is not finite.
double unitScale(double norm);

/// The drop between reliable updates, or 0 for none. `error` is that of the inner operator.
double reliableDelta(const SolverParams& params, double error, double fieldEpsilon);

void keepWorst(SolveResult& worst, const SolveResult& result);

/// Tells the user, on the first rank.
void warnOfSolver(const std::string& text);

/// Norms of the true residual r = b - N x.
struct Residuals {
  double system;  // |r|
  double method;  // |N^dagger r| on the normal equations, and otherwise |r|
};

class Convergence {
 public:
  /// `epsilon` is that of the field's words, and `source` has the residuals of x = 0. The
  /// iteration starts in `params.precision`, and may move up to `highest`.
  Convergence(const SolverParams& params, bool normalEquations, double epsilon, Residuals source,
              Precision highest);

  /// Takes the true residuals, and says whether they meet the tolerance.
  bool meetsTolerance(Residuals residuals);
  /// If they did not: whether rounding explains them. `operatorNorm` is |N v| / |v| for some v.
  bool atRoundingFloor(double operatorNorm, double solutionNorm);
  /// If it does not: sets the aim and the precision of the next cycle, or throws if there is no
  /// hope.
  void restart();

  Precision precision() const { return precision_; }
  Cycle nextCycle() const;
  void endCycle(const Cycle& cycle);

  const SolveResult& result() const { return result_; }

 private:
  void record(int iteration, const char* kind, double residual);
  void raisePrecision();
  [[noreturn]] void fail(const std::string& cause, const char* remedy) const;

  SolverParams params_;
  bool normalEquations_;
  double epsilon_;
  Precision precision_;
  Precision highest_;
  Residuals source_;
  Residuals goals_;
  Residuals latest_;
  Residuals best_;
  double aim_;  // for the method's residual
  double operatorNorm_ = 0;
  int stalls_ = 0;
  int breakdowns_ = 0;
  Cycle::Outcome outcome_ = Cycle::Outcome::Running;
  SolveResult result_;
  std::vector<std::string> history_;
};

}  // namespace latjit::detail
