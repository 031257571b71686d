#include <latjit/solver/solve.h>

namespace latjit {

template BatchSolver<LatticeColorVector> makeBatchSolver(const LinearOperator<LatticeColorVector>&,
                                                         const SolverParams&);
template ShiftedSolver<LatticeColorVector> makeShiftedSolver(
    const LinearOperator<LatticeColorVector>&, SolverParams, const std::vector<double>&);

}  // namespace latjit
