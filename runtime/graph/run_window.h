// Runs a window: as a whole if it can, and otherwise statement by statement, with the same bits.
//
// It cannot if a job with no compiler lacks its kernels, as happens when a loop has another count
// than in the toy run. So the kernels of each statement by itself are declared to the cache too.
//
// Nor can it if other ranks take part and their windows ended elsewhere, as happens when one rank
// alone stops a timer or reads a site. The statements that communicate come in the same order on
// all ranks. So before a window that has any, the ranks compare their programs. If those are equal,
// so are the plans and messages. If not, each runs its statements one by one, up to the last that
// communicates and that all have; then they compare again.
#pragma once

#include "runtime/launch/bound_program.h"

namespace latjit::detail {

class Lattice;

void runWindow(Lattice& lattice, BoundProgram& window);

}  // namespace latjit::detail
