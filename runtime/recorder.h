// Turns statements over the graph into a program with numbered operands. Outside `fuse` each runs
// at once; inside, they collect until something needs their results.
#pragma once

#include <latjit/detail/graph.h>

#include <utility>

#include "runtime/terms.h"

namespace latjit::detail {

/// Runs the statements that have been collected.
void flush();

/// The program that would assign `value` to a new field, and its geometry. It flushes first.
std::pair<Program, Geometry> rehearseAssignment(const Ref& value);

/// Whether a collected statement may use the field.
bool isPending(const FieldTerm& field);

/// A copy that shares the field's memory as it is now.
Ref snapshot(FieldTerm& field);

}  // namespace latjit::detail
