// Deflation. The low modes of an equation are solved exactly from eigenpairs, and any solver is
// left with a source that lacks them, on which CG converges as if they did not exist.
#pragma once

#include <latjit/solver/eigen.h>
#include <latjit/solver/params.h>

namespace latjit {

/// Whose eigenpairs are given, to solve N x = b.
enum class Deflated {
  Operator,         // of N, which is Hermitian
  NormalEquations,  // of N^dagger N
};

/// `solver` solves N x = b for N = `op`, from a zero guess. For N + sigma, as with another
/// staggered mass, add sigma to the `values` of a copy of the modes; copies share their fields.
/// Inexact modes cost speed, and never accuracy.
AnySolver deflate(const AnySolver& solver, const Operator& op, const Eigenpairs<AnyField>& modes,
                  Deflated kind = Deflated::Operator);

namespace detail {

template <class Field>
TypedSolver deflateTyped(const AnySolver& solver, const LinearOperator<Field>& op,
                         const Eigenpairs<Field>& modes, Deflated kind) {
  const Geometry geometry = modes.vectors.empty() ? defaultGeometry() : modes.vectors[0].geometry();
  return {deflate(solver, untyped(op, geometry),
                  {modes, {modes.vectors.begin(), modes.vectors.end()}}, kind)};
}

}  // namespace detail

template <class Field>
BatchSolver<Field> deflate(const BatchSolver<Field>& solver, const LinearOperator<Field>& op,
                           const Eigenpairs<Field>& modes, Deflated kind = Deflated::Operator) {
  return detail::deflateTyped(untyped(solver, op.sites), op, modes, kind);
}

template <class Field>
Solver<Field> deflate(const Solver<Field>& solver, const LinearOperator<Field>& op,
                      const Eigenpairs<Field>& modes, Deflated kind = Deflated::Operator) {
  return detail::deflateTyped(untyped(solver), op, modes, kind);
}

}  // namespace latjit
