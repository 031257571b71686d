// A fixed number of steps of a Krylov method, with no sum read on the host: a smoother, or a
// preconditioner. Unless it has a preconditioner of its own, a whole solve is one replay.
#pragma once

#include <latjit/solver/params.h>

namespace latjit::detail {

/// For batches.
AnySolver fixedSteps(const Operator& op, const SolverParams& params);

}  // namespace latjit::detail
