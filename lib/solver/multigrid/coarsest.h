// The rough solve on multigrid's coarsest level.
#pragma once

#include <latjit/solver/params.h>

#include "level.h"

namespace latjit::detail {

/// A polynomial of at most that degree. If that is too little, the lowest singular vectors of the
/// Schur complement are deflated first.
AnySolver coarsestSolver(const GridLevel& level, int mostSteps);

}  // namespace latjit::detail
