// Any action on a lattice with ends. With P the projector onto the interior slices, M becomes
// P M P + (1 - P), and the propagator P M^-1 P.
#pragma once

#include <latjit/fermion/action.h>

namespace latjit::detail {

/// The action's formulas on these links, within its boundary.
Stencil stencilWithinEnds(const FermionAction& action, const QuarkLinks& links);

/// Drops what a source has on the ends, and throws if that is all of it.
AnyField interiorSource(const GaugeBoundary& ends, const AnyField& b);

/// Does that to each source, and leaves no solution on the ends.
System systemWithinEnds(System system, const GaugeBoundary& ends);

}  // namespace latjit::detail
