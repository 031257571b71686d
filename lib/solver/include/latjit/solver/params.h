// What a solve is asked for, and what it reports.
#pragma once

#include <latjit/fermion/fast_form.h>

#include <functional>
#include <memory>
#include <vector>

namespace latjit {

/// All but CG iterate until |b - N x| <= tolerance |b|.
enum class SolverMethod {
  /// On the normal equations, until |N^dagger (b - N x)| <= tolerance |N^dagger b|; but on a
  /// positive
  /// operator itself, like the others.
  CG,
  BiCGStab,
  MR,
  GCR,
  FGMRES,  // flexible, with deflated restarts
};

struct SolverParams {
  SolverMethod method = SolverMethod::CG;
  double tolerance = 1e-12;
  int maxIterations = 10000;  // over all restarts
  bool useGuess = false;      // the solution holds a first guess

  // How to iterate, if the operator has fast forms. The result is held to the same tolerance.
  Precision precision = Precision::Double;
  /// The drop of the residual after which it is recomputed in full precision. With 0, it suits the
  /// precision and the errors that are found.
  double reliableDelta = 0;
  int linkReals = 12;      // 18, 12 or 8; 16-bit links take 12 for 8
  bool symmetric = false;  // iterate on A_oo^-1 N, for an even-odd clover operator N
  bool temporalGauge = false;
  std::optional<SchwarzParams> schwarz{};  // for GCR and FGMRES

  int krylovVectors = 16;   // before GCR or FGMRES restarts
  int deflatedVectors = 4;  // that FGMRES keeps
  double relaxation = 1;    // of MR's steps
  /// CG on the normal equations also needs |b - N x| <= residualFactor tolerance |b|, since the
  /// normal equations of a singular N have solutions that N x = b has not.
  double residualFactor = 100;
  bool verbose = false;  // prints each true residual
  /// Tried, with a warning, if this solver fails.
  std::shared_ptr<const SolverParams> backup{};
};

/// Residuals are recomputed from the solution, never taken from the recursion.
struct SolveResult {
  int iterations = 0;
  int restarts = 0;
  double residual = 0;        // |b - N x| / |b|
  double methodResidual = 0;  // the ratio that the method holds against the tolerance
  /// The tolerance was below what rounding allows, and the solve ended at that floor instead.
  bool atRoundingFloor = false;
  int reliableUpdates = 0;
  /// The iteration stagnated in the precision asked for, and went on in a higher one.
  bool precisionRaised = false;
};

/// Sets x to the solution for the source b, or throws.
template <class Field>
using Solver = std::function<SolveResult(Field& x, const Field& b)>;

/// The same for each member that is active in both, with the bits of a solve of its own. There is a
/// result for every member.
template <class Field>
using BatchSolver = std::function<std::vector<SolveResult>(Batch<Field>& x, const Batch<Field>& b)>;

/// Gives x one solution for each shift. The result has the worst of their figures.
template <class Field>
using ShiftedSolver = std::function<SolveResult(std::vector<Field>& x, const Field& b)>;

namespace detail {

/// Throws unless the batches have one size.
std::vector<int> activeInBoth(const Ref& x, const Ref& b);

/// A Solver that remembers the BatchSolver behind it.
template <class Field>
struct OneOfBatch {
  SolveResult operator()(Field& x, const Field& b) const {
    Batch<Field> sources(1, sites);
    Batch<Field> solutions(1, sites);
    sources[0] = b;
    if (takesGuess) solutions[0] = x;
    const SolveResult result = solver(solutions, sources)[0];
    if (sites.selection().partition == Partition::Whole) {
      x = solutions[0];
    } else {
      x[sites] = solutions[0];
    }
    return result;
  }

  BatchSolver<Field> solver;
  Subset sites;
  bool takesGuess;
};

}  // namespace detail

/// Solves all members at once if `makeSolver` made the solver, and otherwise one after another.
template <class Field>
BatchSolver<Field> batchSolverOf(const Solver<Field>& solver) {
  if (const auto* const known = solver.template target<detail::OneOfBatch<Field>>())
    return known->solver;
  return [solver](Batch<Field>& x, const Batch<Field>& b) {
    std::vector<SolveResult> results(b.size());
    for (const int member : detail::activeInBoth(x.node(), b.node()))
      results[member] = solver(x[member], b[member]);
    return results;
  };
}

}  // namespace latjit
