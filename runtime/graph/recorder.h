// Collects statements into blocks, and decides when a block ends and where it goes: it runs, it is
// only declared to the cache in a rehearsal, or a traced function keeps it.
//
// Outside a trace the open block is the *window*. Its statements wait until the host needs
// something, and only the program's text decides where that is.
#pragma once

#include <latjit/detail/rewriting.h>

#include <functional>
#include <utility>

#include "runtime/graph/observer.h"
#include "runtime/graph/terms.h"
#include "runtime/launch/bound_program.h"

namespace latjit::detail {

struct TracedBlocks;

/// The program that would assign `value` to a new field, and its geometry. It flushes first.
std::pair<Program, Geometry> rehearseAssignment(const Ref& value);

/// Whether a collected statement may use the field.
bool isPending(const FieldTerm& field);
/// Whether its memory may lack what collected statements will give it.
bool isBehind(const FieldTerm& field);
bool inPendingBatch(const FieldTerm& field);
/// Whether the open block holds a reference to it that will be gone before anything reads it again.
bool isHeldByWindow(const Term& field);

/// That of the open trace, or 0.
std::uint64_t traceSerial();
/// Whether a trace is open, and the field is older.
inline bool isCaptured(const FieldTerm& field) {
  return recording() && field.trace != traceSerial();
}

/// `target = source` or a swap, for two fields that are stored alike, behind the collected
/// statements. Returns false if that takes more than changing their names.
bool copyByRenaming(const Ref& target, const Ref& source);
bool swapByRenaming(const Ref& a, const Ref& b);

/// Gives the trace the blocks that the statements make, none of which runs.
void collect(TracedBlocks& trace, const std::function<void()>& statements);

/// Collects a sum into a table. `total` is assigned to the table once the sum's kernel has ended.
void recordSum(const Ref& reduction, const Ref& value, const Ref& index, const Selection& sites,
               const Ref& table, const Ref& total);

/// A copy that shares the field's memory as it is now.
Ref snapshot(FieldTerm& field);

}  // namespace latjit::detail
