// What a lift or fold needs before a kernel can have it.
#pragma once

#include <latjit/detail/graph.h>

#include <functional>

namespace latjit::detail {

/// The same, but along kLayerDirection if it is among the lattice's layers.
int shiftCodeOn(const Lattice& lattice, int code);

using StoreOperand = std::function<void(const Ref& field, const Ref& value, const Selection&)>;

/// The formula in which each lift reads a field, and no fold holds a shift, band, lift or fold.
/// Operands that do are first assigned to new fields, by `store`.
Ref withStoredOperands(const Ref& formula, const StoreOperand& store);

}  // namespace latjit::detail
