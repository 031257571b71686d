// Puts the formula of a value in the place of its reads, so that it is never stored. That is done
// if all its readers can take it, nothing is left to read it after the program, and the price
// (cost.h) is lower. The bits stay the same, since each tensor operation is rounded by itself.
#pragma once

#include "codegen/plan/rewriting.h"

namespace latjit::detail {

/// Returns whether it has forwarded anything, which may have made room for more.
bool forwardValues(Rewriting& program);

}  // namespace latjit::detail
