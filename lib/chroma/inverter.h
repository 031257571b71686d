// <InvertParam>.
#pragma once

#include <latjit/solver/params.h>

#include "fermion_action.h"

namespace latjit::detail::chroma {

/// Throws if the block repeats a parameter of the action with another value.
SolverParams readInvertParam(const XmlElement& inverter, const ActionInput& action);

}  // namespace latjit::detail::chroma
