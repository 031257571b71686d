#include "runtime/graph/leaves.h"

#include "runtime/graph/terms.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/field_memory.h"

namespace latjit::detail {

const char* hostWordsOf(const Term& value) { return static_cast<const ValueTerm&>(value).data(); }

std::optional<Geometry> placeOf(const Term& leaf) {
  const std::shared_ptr<Lattice>& lattice = static_cast<const PlacedTerm&>(leaf).lattice;
  return lattice ? std::optional(Geometry(lattice)) : std::nullopt;
}

void setPlace(const Ref& field, const Geometry& geometry) {
  asField(field).lattice = geometry.lattice();
}

Parities heldParities(const Ref& field) { return asField(field).held; }
Parities storedParities(const Ref& field) { return storedParities(asField(field)); }
bool isCompressed(const Ref& field) { return asField(field).encoded(); }

void requireReadable(const Ref& field, Parities parities) {
  requireParities(asField(field), parities, "read");
}

void requireReadable(const Ref& formula, const Selection& sites, const Geometry& geometry) {
  const Lattice& lattice = *geometry.lattice();
  if (!lattice.map.order().evenOdd) requireHeldOperands(formula, sites, lattice);
}

void trustParities(const Ref& field) { asField(field).checksParity = false; }

Contents::Contents(const Ref& field)
    : memory_(reinterpret_cast<std::uintptr_t>(asField(field).buffer.get())) {}

}  // namespace latjit::detail
