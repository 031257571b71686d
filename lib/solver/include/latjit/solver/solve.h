// Krylov solvers over any linear operator and any type of field.
#pragma once

#include <latjit/fermion/linear_operator.h>
#include <latjit/solver/params.h>

namespace latjit {

/// Solves N x = b at the operator's sites, from a zero guess. Throws an Error with the history of
/// the residual if it meets NaN, stagnates or runs out of iterations, and then leaves x as it was.
template <class Field>
Solver<Field> makeSolver(const LinearOperator<Field>& op, const SolverParams& params);

/// Solves M x = b on all sites. The result describes the solve with N.
template <class Field>
Solver<Field> makeSolver(const LinearSystem<Field>& system, const SolverParams& params);

}  // namespace latjit
