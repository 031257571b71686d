#include <latjit/solver/solve.h>

namespace latjit {

template Solver<LatticeFermion> makeSolver(const LinearOperator<LatticeFermion>&,
                                           const SolverParams&);
template Solver<LatticeFermionF> makeSolver(const LinearOperator<LatticeFermionF>&,
                                            const SolverParams&);

}  // namespace latjit
