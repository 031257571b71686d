// Krylov solvers over any linear operator and any type of complex field. Every solve ends by
// computing its true residual, and restarts from that if it misses the tolerance.
#pragma once

#include <latjit/fermion/linear_operator.h>
#include <latjit/solver/detail/krylov.h>
#include <latjit/solver/params.h>

#include <limits>

namespace latjit {
namespace detail {

template <template <class> class Method, class Field>
SolveResult solveWithRestarts(const LinearOperator<Field>& op, const SolverParams& params, Field& x,
                              const Field& b) {
  const KrylovSpace<Field> space{op, b.geometry()};
  Field y = space.vector();
  // Scaling by a power of two is exact, and keeps the recursion far from overflow and underflow.
  const double sourceNorm = std::sqrt(toDouble(norm2(b, op.sites)));
  const double scale = unitScale(sourceNorm);
  if (scale == 0) {
    x[op.sites] = y;
    return {};
  }
  Field source = space.vector();
  source = scale * b;

  Method<Field> method(space);
  const auto startFrom = [&](const Field& r, double norm) {
    return Residuals{norm, method.start(r, norm)};
  };
  Convergence progress(params, std::numeric_limits<typename KrylovSpace<Field>::Word>::epsilon(),
                       startFrom(source, scale * sourceNorm));
  while (true) {
    const bool brokeDown = !method.cycle(y, progress);
    Field image = space.vector();
    Field r = space.vector();
    space.applyWithNorm2(image, y);
    r = source - image;
    const double residualNorm = std::sqrt(toDouble(norm2(r, op.sites)));
    if (progress.meetsTolerance(startFrom(r, residualNorm))) break;
    const double operatorNorm = std::sqrt(space.applyWithNorm2(image, r)) / residualNorm;
    if (progress.atRoundingFloor(operatorNorm, std::sqrt(toDouble(norm2(y, op.sites))))) break;
    progress.restart(brokeDown);
  }
  x[op.sites] = 1 / scale * y;
  return progress.result();
}

}  // namespace detail

/// Solves N x = b at the operator's sites, from a zero guess. Throws an Error with the history of
/// the residual if it meets NaN, stagnates or runs out of iterations, and then leaves x as it was.
template <class Field>
Solver<Field> makeSolver(const LinearOperator<Field>& op, const SolverParams& params) {
  detail::checkParams(params);
  return [op, params](Field& x, const Field& b) {
    return params.method == SolverMethod::CG
               ? detail::solveWithRestarts<detail::NormalCg>(op, params, x, b)
               : detail::solveWithRestarts<detail::BiCgStab>(op, params, x, b);
  };
}

/// Solves M x = b on all sites. The result describes the solve with N.
template <class Field>
Solver<Field> makeSolver(const LinearSystem<Field>& system, const SolverParams& params) {
  return [system, solver = makeSolver(system.op, params)](Field& x, const Field& b) {
    Field y(b.geometry(), system.op.sites);
    const SolveResult result = solver(y, system.prepare(b));
    x = system.reconstruct(y, b);
    return result;
  };
}

// The library holds these two, so that a user's file need not compile them.
extern template Solver<LatticeFermion> makeSolver(const LinearOperator<LatticeFermion>&,
                                                  const SolverParams&);
extern template Solver<LatticeFermionF> makeSolver(const LinearOperator<LatticeFermionF>&,
                                                   const SolverParams&);

}  // namespace latjit
