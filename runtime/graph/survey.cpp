#include "runtime/graph/survey.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <numeric>

#include "runtime/lattice/lattice.h"
#include "runtime/memory/host_mirror.h"

namespace latjit::detail {

namespace {

using Home = const std::shared_ptr<Lattice>*;

/// Either may be null.
Home commonHome(Home a, Home b) {
  if (a == nullptr || b == nullptr || *a == *b) return a != nullptr ? a : b;
  throw Error(
      fmt::format("a statement mixes two geometries, {} on {} and {} on {}: make its "
                  "fields and sets from one Geometry object",
                  (*a)->name(), nameOf((*a)->backend), (*b)->name(), nameOf((*b)->backend)));
}

Home homeOfLeaf(const Term& term) {
  if (term.op != Op::Field && term.op != Op::Coordinate) return nullptr;
  if (!term.batched) {
    const std::shared_ptr<Lattice>& lattice = static_cast<const PlacedTerm&>(term).lattice;
    return lattice ? &lattice : nullptr;
  }
  Home home = nullptr;
  for (const Ref& member : static_cast<const BatchTerm&>(term).members)
    home = commonHome(home, homeOfLeaf(*member.get()));
  return home;
}

/// Where sites are not ordered by parity, a fold on one has a guard in place of its imm.
Parities paritiesRelated(const Term& term) {
  const Term& operand = *term.in[0];
  if (term.op != Op::Fold || operand.op != Op::Where) return term.imm;
  for (const auto& [subset, guard] : relationIn(term).other->guards) {
    if (subset.first == Partition::Parity && guard.get() == operand.in[0])
      return 1 << subset.second;
  }
  return term.imm;
}

}  // namespace

void Survey::start() {
  second_ = nullptr;
  relates_ = false;
  readsOperand_ = true;
  outermost_.clear();
  terms.clear();
  lattice = nullptr;
  batchSize = 0;
  batches.clear();
  batchesOfMembers.clear();
  awaitsSums = false;
  hasHalves = false;
  tables_.clear();
  lastShift_ = 0;
  bandLayers_.clear();
  unplaced_.clear();
  pending_.clear();
  visit_ = newVisit();
}

int Survey::add(Term* root) {
  outermost_.push_back(root);
  relates_ |= root->relates;
  if (root->visit != visit_) pending_.push_back(root);
  while (!pending_.empty()) {
    Term* const term = pending_.back();
    const auto next = std::ranges::find_if(term->in, [&](const Term* operand) {
      return operand != nullptr && operand->visit != visit_;
    });
    if (next != term->in.end()) {
      pending_.push_back(*next);
      continue;
    }
    pending_.pop_back();
    term->visit = visit_;
    term->index = static_cast<int>(terms.size());
    terms.push_back(term);
    noteOperand(*term);
  }
  return root->index;
}

void Survey::note(Term& term) {
  outermost_.push_back(&term);
  noteOperand(term);
}

void Survey::noteTarget(Term& field) {
  readsOperand_ = false;
  note(field);
  readsOperand_ = true;
}

void Survey::noteOperand(Term& term) {
  if (term.op == Op::Shift && directionOfShiftCode(term.imm) != kLayerDirection)
    lastShift_ = std::max(lastShift_, directionOfShiftCode(term.imm));
  if (term.op == Op::Band) bandLayers_.push_back(term.in[1]->type.colour.size);
  if (term.op == Op::Coordinate) place(static_cast<PlacedTerm&>(term));
  if (term.op == Op::Scalar && term.batched) noteBatch(static_cast<ValueTerm&>(term).members);
  if (term.op == Op::Lookup) {
    tables_.push_back(&asField(static_cast<TableTerm&>(term).table));
    requireValues(*tables_.back());
    awaitsSums |= tables_.back()->awaited;
  }
  if (term.op != Op::Field) return;
  if (!term.batched) {
    auto& field = static_cast<FieldTerm&>(term);
    if (field.batch != 0) batchesOfMembers.push_back(field.batch);
    return noteField(field);
  }
  const auto& batch = static_cast<BatchTerm&>(term);
  batches.push_back(batch.serial);
  noteBatch(static_cast<int>(batch.members.size()));
  std::erase_if(active, [&](int i) { return !std::ranges::binary_search(batch.active, i); });
  for (const Ref& member : batch.members) {
    noteField(asField(member));
    if (asField(member).codec == asField(batch.members[0]).codec) continue;
    throw Error("the members of a batch have different codecs: call storeAs on the whole batch");
  }
}

void Survey::placeRelated() {
  std::vector<Home> homes(terms.size());
  for (const Term* term : terms) {
    Home& home = homes[term->index] = homeOfLeaf(*term);
    for (const Term* operand : term->in) {
      if (operand != nullptr) home = commonHome(home, homes[operand->index]);
    }
    if (!joinsGeometries(term->op)) continue;
    commonHome(home, &relationIn(*term).other);
    home = &relationIn(*term).own;
  }
  lattice = nullptr;
  for (const Term* term : outermost_)
    lattice = commonHome(lattice, term->visit == visit_ ? homes[term->index] : homeOfLeaf(*term));
}

void Survey::finish() {
  if (relates_) placeRelated();
  if (!relates_) commonHome(lattice, second_);
  if (lattice == nullptr) lattice = &defaultGeometry().lattice();
  if (!relates_) checkDirections();
  for (const FieldTerm* table : tables_) {
    if (&table->lattice->device() == &(*lattice)->device()) continue;
    throw Error(fmt::format(
        "a statement on {} reads a table on {}: make the table for the geometry of the fields",
        nameOf((*lattice)->backend), nameOf(table->lattice->backend)));
  }
  for (PlacedTerm* term : unplaced_) term->lattice = *lattice;
}

void Survey::checkDirections() const {
  if (lastShift_ >= std::ssize((*lattice)->extents)) {
    throw Error(
        fmt::format("a shift along direction {} was asked for on a {} lattice: "
                    "directions count from 0",
                    lastShift_, (*lattice)->name()));
  }
  for (const int layers : bandLayers_) {
    if ((*lattice)->parent && layers == (*lattice)->layers()) continue;
    throw Error(fmt::format(
        "a matrix for {0} layers was applied on a {1} lattice: make that with extended({0})",
        layers, (*lattice)->name()));
  }
}

void Survey::requireHeldOperands(std::initializer_list<int> roots, Parities parities) {
  const Lattice& home = **lattice;
  needed_.assign(terms.size(), 0);
  for (const int root : roots) {
    if (root != kAbsent) needed_[root] = parities;
  }
  for (auto place = std::ssize(terms) - 1; place >= 0; --place) {
    const Term& term = *terms[place];
    Parities needed = needed_[place];
    if (term.op == Op::Field && firstMember(term).checksParity)
      requireHeld(firstMember(term), needed, "read");
    if (joinsGeometries(term.op) && term.op != Op::LiftLayers) needed = paritiesRelated(term);
    const int direction = directionOfShiftCode(term.imm);
    if (term.op == Op::Shift && needed != kBothParities &&
        direction < home.map.order().dimensions) {
      // The step across the boundary of an odd extent keeps the parity.
      needed = home.extents[direction] % 2 != 0 ? kBothParities : needed ^ kBothParities;
    }
    for (const Term* operand : term.in) {
      if (operand != nullptr) needed_[operand->index] |= needed;
    }
  }
}

void Survey::noteField(FieldTerm& field) {
  if (field.blank) {
    throw Error(
        "a field that is stored as EightReals was used before it had values, and that packing "
        "cannot hold the zero of a new field: first assign to all of it, as in u = 1");
  }
  hasHalves |= field.held != kBothParities;
  readsOperand_ ? beforeReading(field) : takeInMirror(field);
  place(field);
}

void Survey::place(PlacedTerm& term) {
  if (!term.lattice) return unplaced_.push_back(&term);
  if (lattice == nullptr) lattice = &term.lattice;
  if (*lattice != term.lattice && second_ == nullptr) second_ = &term.lattice;
}

void Survey::noteBatch(int size) {
  if (batchSize == 0) {
    batchSize = size;
    active.resize(size);
    std::iota(active.begin(), active.end(), 0);
  }
  if (size == batchSize) return;
  throw Error(fmt::format("a statement mixes batches of {} and {} members: give them one size",
                          batchSize, size));
}

}  // namespace latjit::detail
