#include "runtime/graph/leaves.h"

#include "runtime/graph/survey.h"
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
  if (geometry.lattice()->map.order().evenOdd) return;
  Survey survey;
  survey.start();
  const int root = survey.add(formula.get());
  survey.lattice = &geometry.lattice();
  survey.requireHeldOperands({root}, paritiesOf(sites));
}

void trustParities(const Ref& field) { asField(field).checksParity = false; }

Contents::Contents(const Ref& field) : serial_(asField(field).contents) {}

}  // namespace latjit::detail
