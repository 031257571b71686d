// Finds a kernel's messages, from the words that lowering it uses.
#pragma once

#include "codegen/plan/halo.h"

namespace latjit::detail {

/// The same for every target.
HaloPlan planHalos(const Program& kernel);

}  // namespace latjit::detail
