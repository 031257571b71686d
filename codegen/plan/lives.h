// What follows from knowing which parities of each field are still to be read.
#pragma once

#include "codegen/plan/rewriting.h"

namespace latjit::detail {

/// Drops assignments that nothing reads, and restricts one to a parity if only that is read.
void dropDeadStores(Rewriting& program);

/// Gives each value of a field that dies a temporary of its own, so that a name that is used again
/// ties no statements together. Likewise for a passing value of any field, if it is made from the
/// field's other sites and so needs new memory anyway.
void separateLives(Rewriting& program);

}  // namespace latjit::detail
