#include <latjit/solver/solve.h>

namespace latjit {

template BatchSolver<LatticeFermion> makeBatchSolver(const LinearOperator<LatticeFermion>&,
                                                     const SolverParams&);
template ShiftedSolver<LatticeFermion> makeShiftedSolver(const LinearOperator<LatticeFermion>&,
                                                         SolverParams, const std::vector<double>&);
template BatchSolver<LatticeFermionF> makeBatchSolver(const LinearOperator<LatticeFermionF>&,
                                                      const SolverParams&);
template ShiftedSolver<LatticeFermionF> makeShiftedSolver(const LinearOperator<LatticeFermionF>&,
                                                          SolverParams, const std::vector<double>&);

}  // namespace latjit
