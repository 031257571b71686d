// Copies between fields and host arrays. Those in the order of coordinates are declared in
// <latjit/detail/graph.h>.
#pragma once

#include "runtime/graph/terms.h"

namespace latjit::detail {

// This rank's sites by their numbers (<latjit/detail/site_order.h>), in the field's own words. The
// field has no codec, and no statement that uses it waits.
void importByNumber(FieldTerm& field, const void* words);
void exportByNumber(FieldTerm& field, void* words);

}  // namespace latjit::detail
