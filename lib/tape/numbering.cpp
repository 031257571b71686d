#include "numbering.h"

#include <latjit/error.h>

#include <algorithm>

#include "nodes.h"

namespace latjit::detail::tape {

Ref emptyLike(const Ref& field) {
  return emptyField(typeOfNode(field), geometryOf(field), heldParities(field), codecOf(field));
}

Ref Numbering::newName(SiteType type, const Geometry& geometry, Parities held, Codec codec) {
  Ref name = emptyField(type, geometry, held, codec);
  frame.slots[slotOf(name)] = {};
  return name;
}

Ref Numbering::nameFor(const Ref& value) {
  if (isBatch(value)) throw Error("a tape cannot follow a batch: use the members one by one");
  Ref name = emptyLike(value);
  frame.slots[slotOf(name)] = value;
  return name;
}

int Numbering::slotOf(const Ref& leaf) {
  const Term& term = *leaf.get();
  const void* const owner =
      term.op == Op::Coordinate ? static_cast<const void*>(placeOf(term)->lattice().get()) : &term;
  const auto [entry, fresh] =
      slots_.try_emplace({owner, term.imm}, static_cast<int>(leaves_.size()));
  if (!fresh) return entry->second;
  leaves_.push_back(leaf);
  frame.slots.push_back(leaf);
  const std::optional<Geometry> place = term.op == Op::Scalar ? std::nullopt : placeOf(term);
  description_.add(term.op, term.type, term.imm, place ? numberOf(*place) : kAbsent);
  if (term.op == Op::Field && place)
    description_.add(heldParities(leaf), storedParities(leaf), codecOf(leaf));
  return entry->second;
}

int Numbering::numberOf(const Geometry& geometry) {
  std::vector<Geometry>& known = frame.geometries;
  const auto number = std::ranges::find(known, geometry) - known.begin();
  if (number == std::ssize(known)) known.push_back(geometry);
  return static_cast<int>(number);
}

int Numbering::numberOf(const Selection& subset) {
  if (subset.partition == Partition::Whole) return kBothParities;
  if (subset.partition == Partition::Parity) return 1 << subset.index;
  frame.subsets.push_back(subset);
  return static_cast<int>(frame.subsets.size()) - 1;
}

FlatFormula Numbering::flat(const Ref& formula) {
  const Nodes terms(formula, Shifts::AreEntered);
  FlatFormula flat;
  flat.nodes.reserve(terms.size());
  for (int place = 0; place < terms.size(); ++place) {
    Term* const term = terms[place];
    Node& node =
        flat.nodes.emplace_back(Node{.op = term->op, .type = term->type, .imm = term->imm});
    std::ranges::copy(terms.operands(place), node.in.begin());
    if (term->op == Op::Scalar && !term->relates) {
      node.imm = static_cast<int>(flat.numbers.size());
      flat.numbers.emplace_back(term);
    } else if (term->op == Op::Scalar || term->op == Op::Field || term->op == Op::Coordinate) {
      node.op = Op::Field;
      node.imm = slotOf(Ref(term));
    }
  }
  return flat;
}

}  // namespace latjit::detail::tape
