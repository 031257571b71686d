// <InvertParam>.
#pragma once

#include <latjit/solver/params.h>

#include "fermion_action.h"

namespace latjit::detail::chroma {

/// Throws if the block repeats a parameter of the action with another value.
SolverParams readInvertParam(const XmlElement& inverter, const ActionInput& action);

/// The same solver and its backups, with the slices that they converge on counted along
/// `direction`.
SolverParams withSlicesAlong(int direction, SolverParams params);

}  // namespace latjit::detail::chroma
