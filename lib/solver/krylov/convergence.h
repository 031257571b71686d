// When a solve restarts, ends or fails. A solve is a series of cycles: each iterates until its
// recursive residual meets the tolerance, however small, and then the true residual decides.
#pragma once

#include <latjit/error.h>
#include <latjit/solver/params.h>

#include <string>
#include <vector>

#include "cycle.h"

namespace latjit::detail {

/// Met on all ranks alike.
struct SolveFailure : Error {
  using Error::Error;
};

/// These throw unless every number is within its range.
void checkSchwarz(const SchwarzParams& params);
void checkShifts(const std::vector<double>& shifts);

/// The power of two that brings a norm near 1, or 0 for a norm of 0. Throws if it is not finite.
double unitScale(double norm);

/// The relative residual below which fields with this epsilon would underflow.
double leastResidual(double fieldEpsilon);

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

/// Gives the norm of the true residual on each slice.
using SliceResiduals = std::function<std::vector<double>()>;

class Convergence {
 public:
  /// `epsilon` is that of the field's words, and `source` has the residuals of x = 0. The
  /// iteration starts in `params.precision`, and may move up to `highest`.
  Convergence(const SolverParams& params, bool normalEquations, double epsilon, Residuals source,
              Precision highest, bool recursionMet);

  /// Takes the true residuals, and the solution's norm on each slice, and says whether they meet
  /// the tolerances. `onSlices` is called only if the whole residual does not settle that.
  bool meetsTolerances(Residuals residuals, const std::vector<double>& solution,
                       const SliceResiduals& onSlices);
  /// Whether the last cycle's recursive residual met the tolerance.
  bool recursionMet() const { return outcome_ == Cycle::Outcome::Reached; }
  /// If they did not: whether that was so, and rounding explains them. `operatorNorm` is
  /// |N v| / |v| for some v.
  bool atRoundingFloor(double operatorNorm);
  /// If it does not: sets the aim and the precision of the next cycle, or throws if there is no
  /// hope.
  void restart();

  Precision precision() const { return precision_; }
  Cycle nextCycle() const;
  void endCycle(const Cycle& cycle);

  const SolveResult& result() const { return result_; }

 private:
  void record(int iteration, const char* kind, double residual);
  void judgeSlices(const std::vector<double>& solution, const SliceResiduals& onSlices);
  bool meetsTolerance() const;
  bool slicesMiss() const;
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
  double sliceGoal_;
  double leastShare_ = 1;  // of a slice in the solution's norm
  double bestSlices_;      // the product of the two figures of the slices
  double solutionNorm_ = 0;
  double operatorNorm_ = 0;
  int stalls_ = 0;
  int deepCycles_ = 0;  // in a row, whose recursion went far below what the slices need
  int breakdowns_ = 0;
  Cycle::Outcome outcome_;
  SolveResult result_;
  std::vector<std::string> history_;
};

}  // namespace latjit::detail
