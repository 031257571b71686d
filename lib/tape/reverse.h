// The reverse pass: from the steps of a tape to the instructions that give the gradients.
#pragma once

#include "script.h"

namespace latjit::detail::tape {

/// Nothing runs, and no field's value is looked at.
Script reverse(Steps& steps);

}  // namespace latjit::detail::tape
