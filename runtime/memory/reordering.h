// A GPU kernel that moves words between a field's order (codegen/emit/target.h) and an array's.
#pragma once

#include <latjit/detail/gpu_arrays.h>

#include "runtime/graph/terms.h"

namespace latjit::detail {

// The field holds all sites and has no codec. All wait for the result.
void reorderIntoField(FieldTerm& field, const StridedArray& array);
void reorderIntoArray(FieldTerm& field, const StridedArray& array);

/// Whether the pool has room for `reorderFromHost`, and the field suits it.
bool canReorderFromHost(const FieldTerm& field, Word hostWord);
/// From this rank's sites, with x fastest.
void reorderFromHost(FieldTerm& field, const void* words);

}  // namespace latjit::detail
