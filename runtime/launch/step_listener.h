// Lets `latjit model` see which kernels a piece of code runs, and on what.
#pragma once

#include <functional>

#include "codegen/plan/planner.h"
#include "runtime/launch/bound_program.h"

namespace latjit::detail {

class Lattice;

/// Called after the launches of each step, except in the bundled replays of a recording.
inline std::function<void(const Lattice&, const Step&, const BoundProgram&)> stepListener;

}  // namespace latjit::detail
