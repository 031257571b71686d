#pragma once

#include <latjit/solver/params.h>

namespace latjit::detail {

/// `SolverMethod::Multigrid` in terms of GCR, with a backup that makes a new set-up. Other
/// parameters stay as they are.
SolverParams withMultigridSpeltOut(SolverParams params);

}  // namespace latjit::detail
