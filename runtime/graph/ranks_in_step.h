// Runs a window that other ranks take part in, even if theirs ended elsewhere, as happens when one
// rank alone stops a timer or reads a site.
//
// The statements that communicate come in the same order on all ranks. So before a window that has
// any, the ranks compare their programs. If those are equal, so are the plans and messages. If not,
// each runs its statements one by one, up to the last that communicates and that all have; then
// they compare again.
#pragma once

#include "runtime/launch/bound_program.h"

namespace latjit::detail {

class Lattice;

void runInStep(Lattice& lattice, BoundProgram& bound);

}  // namespace latjit::detail
