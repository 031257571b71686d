#pragma once

#include <latjit/detail/graph.h>

namespace latjit::detail {

/// The `applyTyped` of operand.h without copies of the operands, each of which costs two atomic
/// instructions. Those that the operation lacks are null.
Ref applyTyped(Op op, int variant, int imm, const Ref& a, const Ref& b = {}, const Ref& c = {});

}  // namespace latjit::detail
