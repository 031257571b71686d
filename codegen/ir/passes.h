// Passes over a finished IR function. None changes a result.
#pragma once

#include <span>

#include "codegen/emit/target.h"
#include "codegen/ir/ir.h"

namespace latjit::ir {

/// Keeps only what a store or an accumulator depends on. This is why trace(a * b) never forms the
/// whole product.
void removeDeadCode(Function& function);

/// Lets the users of a shift that permutes no lanes take its operand.
void dropIdleShifts(Function& function);

/// Moves sums, scalings and shifts up to where their operand is made, which ends its life.
void useEarly(Function& function);

/// For each cache line that a site reads or writes, prefetches that line of the next site. The
/// prefetches are spread evenly, since a burst would only wait for free miss buffers. In a loop
/// over members it is the next member's line, and the loop shares out those of the fields outside
/// it.
void addPrefetches(Function& function);

/// Leaves the words of a shifted field in memory. At an edge they are read from a permuted copy on
/// the stack, so that the branch chooses only a pointer.
void shiftInMemory(Function& function);

/// Adds loads and stores until the live words fit the registers.
void allocateRegisters(Function& function, const detail::VectorRegisters& registers);

inline void arrangeForCpu(Function& function, const detail::VectorRegisters& registers) {
  dropIdleShifts(function);
  useEarly(function);
  addPrefetches(function);
  shiftInMemory(function);
  allocateRegisters(function, registers);
}

/// Loads a read-only word again if it has long been idle. `zeroArgument` is the offset of a 64-bit
/// 0.
void reloadAfterLongWaits(Function& function, int zeroArgument);

/// Moves prefetches, with their addresses, to the start of their regions.
void prefetchFirst(Function& function);

inline void arrangeForGpu(Function& function, int zeroArgument) {
  dropIdleShifts(function);
  prefetchFirst(function);
  reloadAfterLongWaits(function, zeroArgument);
}

/// How many instructions, from the first on, can share one branch at an edge; at least 1.
std::size_t edgeRun(const Function& function, std::span<const int> body, std::size_t most);

}  // namespace latjit::ir
