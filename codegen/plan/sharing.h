// Computes a subexpression of several statements once, into a temporary, where that has the lower
// price (cost.h). Within one kernel the IR shares all equal values anyway.
#pragma once

#include "codegen/plan/rewriting.h"

namespace latjit::detail {

void shareSubexpressions(Rewriting& program);

}  // namespace latjit::detail
