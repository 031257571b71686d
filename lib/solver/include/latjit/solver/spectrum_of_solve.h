// What a shifted solve learns of the spectrum, at no cost: CG is the Lanczos recurrence.
#pragma once

#include <latjit/solver/solve.h>

namespace latjit {

/// Is given the lowest and the highest Ritz value of P. Its spectrum reaches at least so far.
using SpectrumListener = std::function<void(double lowest, double highest)>;

/// The listener is called after each solve that has iterated.
AnyShiftedSolver shiftedSolverOf(const Operator& p, const SolverParams& params,
                                 const std::vector<double>& shifts, SpectrumListener listener);

}  // namespace latjit
