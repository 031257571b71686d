// Formulas of three colours, and the group's operations on them.
#pragma once

#include <latjit/gauge/group.h>

namespace latjit {

/// A formula whose values are colour matrices. A field converts to it.
using ColorMatrixExpr = Expr<LatticeColorMatrix::Site>;

}  // namespace latjit
