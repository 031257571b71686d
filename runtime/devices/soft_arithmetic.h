// Fused multiply-add and rounding to whole numbers, for processors that have no such instructions.
// Each routine gives the instruction's bits for all arguments.
#pragma once

#include "codegen/emit/emit.h"

namespace latjit::detail {

extern const SoftArithmetic kSoftArithmetic;

}  // namespace latjit::detail
