// The derivative of each operation at one site.
#pragma once

#include "formulas.h"

namespace latjit::detail::tape {

/// Whether the result can change smoothly with the operands. Comparisons and `floor` cannot.
bool passesDerivatives(const Term& node);

/// Whether the adjoint of one operand needs the value of the other, and not its own.
bool isBilinear(Op op);
/// Whether the adjoints of the operands need no real value at all.
bool isLinear(Op op);

/// What the adjoint of `node` adds to that of its operand k. Throws if there is no rule.
WeightedSum pullBack(Formulas& formulas, const Ref& node, int k, const WeightedSum& adjoint);

}  // namespace latjit::detail::tape
