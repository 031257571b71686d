// Krylov solvers over any linear operator and any type of complex field. A solve iterates until its
// recursive residual meets the tolerance. It then computes the true residual with the operator as
// it was given, and restarts from that if more than rounding keeps it from the tolerance. One that
// meets NaN, stagnates or runs out of iterations throws an Error with the history of the residual,
// and leaves x as it was.
#pragma once

#include <latjit/solver/linear_operator.h>
#include <latjit/solver/params.h>

namespace latjit {

/// Its solvers take all members of a batch at once, and those that have converged drop out.
///
/// An operator that is positive is solved by CG whatever the method, except that N^dagger N with no
/// shift is solved by the others in two steps.
Inverse krylov(const SolverParams& params);

/// So many steps of GCR from zero, up to 10, whose sums are all taken at once, after the last. It
/// reads none on the host. This suits a smoother on many ranks.
Inverse fewSumGcr(int steps);

/// Roughly inverts any form of a `Stencil`. It reads no sum on the host.
Inverse schwarzProcedure(const SchwarzParams& params = {});

/// Solves M x = b on all sites. The results describe the solves with N. With `useGuess`, N's solver
/// is handed the values of x, if they are on its geometry.
AnySolver solverOf(const System& system, const Inverse& inverse, bool useGuess = false);

/// Solves (P + shift) x = b for each shift, by CG, where P and each P + shift are positive. The
/// solutions hold the operator's sites.
AnyShiftedSolver shiftedSolverOf(const Operator& p, const SolverParams& params,
                                 const std::vector<double>& shifts);

namespace detail {

using NodeFunction = std::function<Ref(const Ref&, const Ref&)>;

AnySolver solverOfTyped(const Untyped& op, const SolverParams& params);
/// `prepare` ignores its first argument.
AnySolver solverOfTyped(const Untyped& op, const NodeFunction& prepare,
                        const NodeFunction& reconstruct, const SolverParams& params);
AnyShiftedSolver shiftedSolverOfTyped(const Untyped& op, bool positive, const SolverParams& params,
                                      const std::vector<double>& shifts);

template <class Field>
AnySolver solverOfTyped(const LinearSystem<Field>& system, const SolverParams& params) {
  return solverOfTyped(
      untypedOf(system.op),
      [prepare = system.prepare](const Ref&, const Ref& b) { return prepare(Field(b)).node(); },
      [reconstruct = system.reconstruct](const Ref& y, const Ref& b) {
        return reconstruct(Field(y), Field(b)).node();
      },
      params);
}

}  // namespace detail

// The same by `krylov(params)`, for fields of one C++ type.

template <class Field>
Solver<Field> makeSolver(const LinearOperator<Field>& op, const SolverParams& params) {
  return detail::TypedSolver{detail::solverOfTyped(detail::untypedOf(op), params)};
}

template <class Field>
Solver<Field> makeSolver(const LinearSystem<Field>& system, const SolverParams& params) {
  return detail::TypedSolver{detail::solverOfTyped(system, params)};
}

template <class Field>
BatchSolver<Field> makeBatchSolver(const LinearOperator<Field>& op, const SolverParams& params) {
  return batchSolverOf(makeSolver(op, params));
}

template <class Field>
BatchSolver<Field> makeBatchSolver(const LinearSystem<Field>& system, const SolverParams& params) {
  return batchSolverOf(makeSolver(system, params));
}

template <class Field>
ShiftedSolver<Field> makeShiftedSolver(const LinearOperator<Field>& op, const SolverParams& params,
                                       const std::vector<double>& shifts) {
  return [solver = detail::shiftedSolverOfTyped(detail::untypedOf(op), op.positive, params,
                                                shifts)](std::vector<Field>& x, const Field& b) {
    std::vector<AnyField> solutions;
    const SolveResult result = solver(solutions, AnyField(b.node()));
    x.clear();
    for (const AnyField& solution : solutions) x.push_back(solution.as<Field>());
    return result;
  };
}

}  // namespace latjit
