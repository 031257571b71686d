#include "inverse.h"

#include <fmt/format.h>
#include <latjit/solver/deflation.h>
#include <latjit/solver/solve.h>

namespace latjit::detail {
namespace {

/// Of -D^2 on the even sites, so that they serve every mass.
Eigenpairs<LatticeColorVector> masslessModes(const StaggeredHopping<>& d, int count) {
  if (count < 0) throw Error(fmt::format("the number of modes must be 0 or more, found {}", count));
  if (count == 0) return {};
  return lowestEigenpairs(staggeredEvenOperator(d, 0), {.count = count}, d.geometry());
}

BatchSolver<LatticeColorVector> evenSolver(const StaggeredHopping<>& d, double mass,
                                           const SolverParams& params,
                                           Eigenpairs<LatticeColorVector> modes) {
  const LinearOperator<LatticeColorVector> k = staggeredEvenOperator(d, mass);
  BatchSolver<LatticeColorVector> solver = makeBatchSolver(k, params);
  if (modes.vectors.empty()) return solver;
  for (double& value : modes.values[0]) value += mass * mass;
  return deflate(solver, k, modes);
}

}  // namespace

std::vector<BatchInverse> staggeredInverses(const StaggeredHopping<>& d,
                                            const std::vector<double>& masses, double tolerance,
                                            const ThermoSolving& solving) {
  const Eigenpairs<LatticeColorVector> modes = masslessModes(d, solving.deflation);
  std::vector<BatchInverse> inverses;
  for (const double mass : masses) {
    // The residual of M is that of K over m, and K's source is at most |M| times M's. Near
    // rounding, a tighter tolerance gains nothing.
    constexpr double kHoppingNorm = 3, kNearRounding = 1e-13;
    const SolverParams params{
        .tolerance = std::max(tolerance * mass / std::hypot(mass, kHoppingNorm),
                              std::min(tolerance, kNearRounding)),
        .maxIterations = solving.maxIterations,
        .precision = solving.mixedPrecision ? Precision::Single : Precision::Double};
    inverses.emplace_back(
        [d, mass, solver = evenSolver(d, mass, params, modes)](const VectorBatch& b) {
          VectorBatch source(b.size(), even), y(b.size(), even), x(b.size());
          source = mass * b - d(b);
          solver(y, source);
          x[even] = y;
          x[odd] = (b - d(y)) / mass;
          return x;
        });
  }
  return inverses;
}

}  // namespace latjit::detail
