// A whole solve: cycles, each followed by the true residual with the operator as it was given.
#pragma once

#include "operator_forms.h"

namespace latjit::detail {

enum class Start : std::uint8_t {
  Zero,
  Guess,
  Converged,  // a guess whose own recursion has met the tolerance
};

class KrylovSolver {
 public:
  KrylovSolver(const Operator& op, const SolverParams& params) : forms(op, params), op_(op) {}

  /// For batches. `shifts` are added to the operator, one for each member, if there are any.
  std::vector<SolveResult> solve(AnyField& x, const AnyField& b, Start start,
                                 const std::vector<double>& shifts);

  OperatorForms forms;

 private:
  Operator op_;
  std::unique_ptr<KrylovSolver> backup_;
};

}  // namespace latjit::detail
