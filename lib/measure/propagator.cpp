#include <latjit/measure/propagator.h>
#include <latjit/memory.h>
#include <latjit/operation.h>

#include <span>
#include <utility>

namespace latjit {
namespace {

/// Columns are taken and placed by products with these, so that all twelve share two kernels.
Fermion unitFermion(int colour, int spin) {
  Fermion unit;
  unit.elem().elem(spin).elem(colour).real() = 1;
  return unit;
}

/// The columns that receive the solution for one source column, with their signs.
Fermion destinations(int colour, int spin, QuarkSpins spins) {
  const Fermion own = unitFermion(colour, spin);
  const Fermion partner = unitFermion(colour, spin ^ 2);
  if (spins == QuarkSpins::Full) return own;
  return spins == QuarkSpins::Upper ? own - partner : own + partner;
}

/// As many as leave half of the memory free. Each has the same bits in any company.
int columnsAtOnce(const Geometry& geometry, int count) {
  constexpr int kFermionsForAColumn = 9;
  const std::size_t fitting =
      deviceMemory(geometry) / 2 / (kFermionsForAColumn * sizeof(Fermion) * geometry.localVolume());
  int together = count;
  while (together > 1 && (count % together != 0 || std::cmp_greater(together, fitting))) --together;
  return together;
}

/// Adds the columns in one pass.
void place(LatticePropagator& field, std::span<const LatticeFermion> solutions,
           std::span<const ColumnSolve> columns, QuarkSpins spins) {
  Expr<LatticePropagator::Site> total = field;
  for (std::size_t i = 0; i < columns.size(); ++i)
    total =
        total + outerProduct(solutions[i], destinations(columns[i].colour, columns[i].spin, spins));
  field = total;
}

}  // namespace

QuarkPropagator solvePropagator(const Solver<LatticeFermion>& solver,
                                const LatticePropagator& source, QuarkSpins spins) {
  const Operation operation("propagator columns");
  const int firstSpin = spins == QuarkSpins::Lower ? Ns / 2 : 0;
  const int endSpin = spins == QuarkSpins::Upper ? Ns / 2 : Ns;
  QuarkPropagator result{LatticePropagator(source.geometry()), {}};
  for (int colour = 0; colour < Nc; ++colour) {
    for (int spin = firstSpin; spin < endSpin; ++spin) result.columns.push_back({colour, spin, {}});
  }
  const BatchSolver<LatticeFermion> solveAll = batchSolverOf(solver);
  const int count = static_cast<int>(result.columns.size());
  const int together = columnsAtOnce(source.geometry(), count);
  std::vector<LatticeFermion> solutions;
  for (int first = 0; first < count; first += together) {
    const auto columns = std::span(result.columns).subspan(first, together);
    Batch<LatticeFermion> b(together);
    Batch<LatticeFermion> x(together);
    for (int i = 0; i < together; ++i)
      b[i] = source * unitFermion(columns[i].colour, columns[i].spin);
    const std::vector<SolveResult> solves = solveAll(x, b);
    for (int i = 0; i < together; ++i) {
      columns[i].result = solves[i];
      solutions.push_back(x[i]);
    }
  }
  constexpr std::size_t kPlacedAtOnce = 6;
  for (std::size_t first = 0; first < solutions.size(); first += kPlacedAtOnce) {
    place(result.field, std::span(solutions).subspan(first),
          std::span(result.columns).subspan(first, kPlacedAtOnce), spins);
  }
  return result;
}

std::vector<double> sliceNorms(const LatticePropagator& s, int direction) {
  std::vector<double> norms;
  for (const Double& norm : sumMulti(localNorm2(s), slicesAlong(direction, s.geometry()))) {
    norms.push_back(toDouble(norm));
  }
  return norms;
}

}  // namespace latjit
