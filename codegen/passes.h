// Passes over a finished IR function.
#pragma once

#include "codegen/ir.h"

namespace latjit::ir {

/// Keeps only what a store or an accumulator depends on. This is why trace(a * b) never forms the
/// whole product.
void removeDeadCode(Function& function);

/// Gives each use of a read-only word a load of its own, just before it. With few registers, an
/// operand from memory is cheaper than one that is kept and spilled.
void loadAtEachUse(Function& function);

/// For each cache line that a site reads or writes, prefetches that line of the next site. The
/// prefetches are spread evenly, since a burst would only wait for free miss buffers.
void addPrefetches(Function& function);

}  // namespace latjit::ir
