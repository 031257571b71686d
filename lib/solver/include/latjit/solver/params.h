// What a solve is asked for, and what it reports.
#pragma once

#include <latjit/solver/storage.h>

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
  FGMRES,     // flexible, with deflated restarts
  Multigrid,  // GCR in single precision, preconditioned as multigrid.h describes
};

/// Residuals are recomputed from the solution, never taken from the recursion.
struct SolveResult {
  int iterations = 0;
  int restarts = 0;
  double residual = 0;        // |b - N x| / |b|
  double methodResidual = 0;  // the ratio that the method holds against the tolerance
  /// Rounding keeps the recomputed residual above the tolerance, which the recursive one has met.
  bool atRoundingFloor = false;
  int reliableUpdates = 0;
  /// The iteration stagnated in the precision asked for, and went on in a higher one.
  bool precisionRaised = false;
  double sliceResidual = 0;  // a bound on the ratios that are held against `sliceTolerance`
};

/// Sets x to the solution for the source b, or throws. They are two fields, or two batches of which
/// it takes the members that are active in both, each with the bits of a solve of its own. There is
/// a result for every member.
using AnySolver = std::function<std::vector<SolveResult>(AnyField& x, const AnyField& b)>;

/// A way to solve: it does its set-up for an operator, and gives the solver.
using Inverse = std::function<AnySolver(const Operator&)>;

/// The Schwarz alternating procedure: the lattice is cut into blocks, and each is solved on its own
/// by a few steps of MR with even-odd preconditioning.
struct SchwarzParams {
  /// Even extents that divide those of each rank. By default all of x, up to 32 sites, and
  /// otherwise the largest of 16, 8, 4 and 2 that fits an even number of times; less where a rank
  /// is thinner.
  std::vector<int> block{};
  int cycles = 1;
  int steps = 13;
  /// Whether the blocks of one colour see what the others have just gained.
  bool multiplicative = true;
  Precision precision = Precision::Half;  // at most Single is used
  int linkReals = 12;
};

/// One coarsening of multigrid. What is empty or 0 is chosen from the lattice.
struct MultigridLevel {
  std::vector<int> block{};
  int vectors = 0;          // a coarse site has twice as many numbers
  int smoothingSteps = 0;   // on the finer level, after the coarse correction
  int relaxationSteps = 0;  // that the set-up takes on each vector
  /// On the coarser level: steps of GCR, each with a cycle of its own, which makes a K-cycle; with
  /// 1, a V-cycle. On the coarsest, the highest degree of the polynomial that solves it.
  int coarseSteps = 0;
};

class MultigridSetup;

struct MultigridParams {
  std::vector<MultigridLevel> levels{};
  /// How often the set-up improves its vectors with the levels that it has made of them.
  int rounds = 2;
  /// For the finest level, in place of a polynomial. It must read no sum on the host.
  Inverse smoother{};
  /// Solvers that share one find the vectors only once: the first fills it, if it is empty.
  std::shared_ptr<MultigridSetup> setup{};
  /// Each operator serves only a few solves, so deflating the coarsest level seldom pays.
  bool fewSolves = false;
};

struct SolverParams {
  SolverMethod method = SolverMethod::CG;
  double tolerance = 1e-12;
  int maxIterations = 10000;  // over all restarts
  bool useGuess = false;      // the solution holds a first guess

  // How to iterate. The result is held to the same tolerance.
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

  /// Roughly solves the equation of the iteration, in its precision. It need not be linear, nor the
  /// same from one step to the next.
  Inverse preconditioner{};
  /// If not 0, exactly this many steps are taken. No sum is read on the host, so nothing is
  /// checked, and the results have no residuals.
  int steps = 0;
  /// Each slice t also needs |r_t| / |b| <= sliceTolerance |x_t| / |x|, so that the solution is
  /// right where it is small. |x_t| is the largest norm of that slice and its two neighbours.
  /// By default it follows from the tolerance; 1 turns the test off.
  std::optional<double> sliceTolerance{};
  std::optional<int> sliceDirection{};  // by default the last that is not that of layers
  MultigridParams multigrid{};
  /// Is told what share of the tolerance's digits the recursive residual has reached: 0 at the
  /// start of a solve, and then after each iteration.
  std::function<void(double)> onProgress{};
};

/// Throws unless every number is within its range.
void checkParams(const SolverParams& params);

/// An `AnySolver` for single fields of one C++ type.
template <class Field>
using Solver = std::function<SolveResult(Field& x, const Field& b)>;

/// The same for batches.
template <class Field>
using BatchSolver = std::function<std::vector<SolveResult>(Batch<Field>& x, const Batch<Field>& b)>;

/// Gives x one solution for each shift. The result has the worst of their figures.
template <class Field>
using ShiftedSolver = std::function<SolveResult(std::vector<Field>& x, const Field& b)>;
using AnyShiftedSolver = ShiftedSolver<AnyField>;

namespace detail {

/// A `Solver` or `BatchSolver` that remembers the `AnySolver` behind it.
struct TypedSolver {
  std::vector<SolveResult> solve(const Ref& x, const Ref& b) const {
    AnyField solution(x);
    return solver(solution, AnyField(b));
  }
  template <class T>
  SolveResult operator()(OLattice<T>& x, const OLattice<T>& b) const {
    return solve(x.node(), b.node())[0];
  }
  template <class Field>
  std::vector<SolveResult> operator()(Batch<Field>& x, const Batch<Field>& b) const {
    return solve(x.node(), b.node());
  }

  AnySolver solver;
};

/// Throws unless the batches have one size.
std::vector<int> activeInBoth(const AnyField& x, const AnyField& b);
/// From a solver that takes only single fields, or only batches and then writes only `sites`.
AnySolver oneByOne(AnySolver solver);
AnySolver alwaysInBatches(AnySolver solver, const Subset& sites, bool useGuess);

}  // namespace detail

template <class Field>
AnySolver untyped(const Solver<Field>& solver) {
  if (const auto* const known = solver.template target<detail::TypedSolver>()) return known->solver;
  return detail::oneByOne([solver](AnyField& x, const AnyField& b) {
    Field solution = x.as<Field>();
    return std::vector{solver(solution, b.as<Field>())};
  });
}

/// `sites` are those that the solver writes.
template <class Field>
AnySolver untyped(const BatchSolver<Field>& solver, const Subset& sites = all) {
  if (const auto* const known = solver.template target<detail::TypedSolver>()) return known->solver;
  const auto onBatches = [solver](AnyField& x, const AnyField& b) {
    auto solutions = x.as<Batch<Field>>();
    return solver(solutions, b.as<Batch<Field>>());
  };
  return detail::alwaysInBatches(onBatches, sites, false);
}

/// Solves all members at once if `makeSolver` made the solver, and otherwise one after another.
template <class Field>
BatchSolver<Field> batchSolverOf(const Solver<Field>& solver) {
  return detail::TypedSolver{untyped(solver)};
}

}  // namespace latjit
