// Turns statements over the graph into a program with numbered operands. Outside `fuse` each runs
// at once; inside, they collect until something needs their results.
#pragma once

#include <latjit/detail/rewriting.h>

#include <functional>
#include <utility>

#include "runtime/graph/observer.h"
#include "runtime/graph/terms.h"
#include "runtime/launch/bound_program.h"

namespace latjit::detail {

struct RecordedBlock {
  std::shared_ptr<Lattice> lattice;
  BoundProgram bound;
};

/// The program that would assign `value` to a new field, and its geometry. It flushes first.
std::pair<Program, Geometry> rehearseAssignment(const Ref& value);

/// Whether a collected statement may use the field.
bool isPending(const FieldTerm& field);

bool inPendingBatch(const FieldTerm& field);

/// The blocks that the statements make, none of which runs.
std::vector<RecordedBlock> collectBlocks(const std::function<void()>& statements);

/// Collects a sum into a table. `total` is assigned to the table once the sum's kernel has ended.
void recordSum(const Ref& reduction, const Ref& value, const Ref& index, const Selection& sites,
               const Ref& table, const Ref& total);

/// A copy that shares the field's memory as it is now.
Ref snapshot(FieldTerm& field);

}  // namespace latjit::detail
