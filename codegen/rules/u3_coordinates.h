// Multiples of U(3) matrices, whose rows are a, b and f conj(a x b). In U(3) itself, f is the
// determinant.
#pragma once

#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {

/// f, and 0 for the zero matrix.
Entry thirdRowFactor(const Block& matrix);

/// arg(f) / pi
ir::Value halfTurnsOf(const Entry& factor);

/// exp(i pi t) for |t| <= 1, in the precision of t, with no division and no branch.
Entry phaseOfHalfTurns(ir::Value t);

}  // namespace latjit::detail
