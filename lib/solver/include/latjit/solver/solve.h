// Krylov solvers over any linear operator and any type of complex field. Every solve ends by
// computing its true residual with the operator as it was given, and restarts from that if it
// misses the tolerance. One that meets NaN, stagnates or runs out of iterations throws an Error
// with the history of the residual, and leaves x as it was.
#pragma once

#include <latjit/fermion/linear_operator.h>
#include <latjit/solver/detail/multi_shift.h>
#include <latjit/solver/params.h>

namespace latjit {

/// Solves N x = b at the operator's sites. CG, BiCGStab and MR take all members at once, and those
/// that have converged drop out; GCR and FGMRES take one after another.
///
/// An operator that is positive is solved by CG whatever the method, except that N^dagger N with no
/// shift is solved by the others in two steps.
template <class Field>
BatchSolver<Field> makeBatchSolver(const LinearOperator<Field>& op, const SolverParams& params) {
  detail::checkParams(params);
  return [solver = std::make_shared<detail::KrylovSolver<Field>>(op, params),
          useGuess = params.useGuess](Batch<Field>& x, const Batch<Field>& b) {
    return solver->solve(x, b, useGuess, {});
  };
}

/// Solves M x = b on all sites. The results describe the solves with N.
template <class Field>
BatchSolver<Field> makeBatchSolver(const LinearSystem<Field>& system, const SolverParams& params) {
  return [system, useGuess = params.useGuess, solver = makeBatchSolver(system.op, params)](
             Batch<Field>& x, const Batch<Field>& b) {
    Batch<Field> sources(b.size(), system.op.sites);
    Batch<Field> y(b.size(), system.op.sites);
    y.setActive(detail::activeInBoth(x.node(), b.node()));
    for (const int member : y.active()) {
      sources[member] = system.prepare(b[member]);
      if (useGuess) y[member] = x[member];
    }
    std::vector<SolveResult> results = solver(y, sources);
    for (const int member : y.active()) x[member] = system.reconstruct(y[member], b[member]);
    return results;
  };
}

template <class Field>
Solver<Field> makeSolver(const LinearOperator<Field>& op, const SolverParams& params) {
  return detail::OneOfBatch<Field>{makeBatchSolver(op, params), op.sites, params.useGuess};
}

template <class Field>
Solver<Field> makeSolver(const LinearSystem<Field>& system, const SolverParams& params) {
  return detail::OneOfBatch<Field>{makeBatchSolver(system, params), all, params.useGuess};
}

/// Solves (P + shift) x = b for each shift, by CG, where P and each P + shift are positive. The
/// solutions hold the operator's sites.
template <class Field>
ShiftedSolver<Field> makeShiftedSolver(const LinearOperator<Field>& op, SolverParams params,
                                       const std::vector<double>& shifts) {
  params.method = SolverMethod::CG;
  params.schwarz.reset();
  detail::checkParams(params);
  detail::checkShifts(shifts);
  if (!op.positive)
    throw Error(
        "a shifted solver was given an operator that is not marked positive: give it "
        "normalOperator(op)");
  return std::bind_front(&detail::ShiftedKrylovSolver<Field>::solve,
                         std::make_shared<detail::ShiftedKrylovSolver<Field>>(op, params, shifts));
}

// The library holds these, so that a user's file need not compile them.
extern template BatchSolver<LatticeFermion> makeBatchSolver(const LinearOperator<LatticeFermion>&,
                                                            const SolverParams&);
extern template ShiftedSolver<LatticeFermion> makeShiftedSolver(
    const LinearOperator<LatticeFermion>&, SolverParams, const std::vector<double>&);
extern template BatchSolver<LatticeFermionF> makeBatchSolver(const LinearOperator<LatticeFermionF>&,
                                                             const SolverParams&);
extern template ShiftedSolver<LatticeFermionF> makeShiftedSolver(
    const LinearOperator<LatticeFermionF>&, SolverParams, const std::vector<double>&);
extern template BatchSolver<LatticeColorVector> makeBatchSolver(
    const LinearOperator<LatticeColorVector>&, const SolverParams&);
extern template ShiftedSolver<LatticeColorVector> makeShiftedSolver(
    const LinearOperator<LatticeColorVector>&, SolverParams, const std::vector<double>&);

}  // namespace latjit
