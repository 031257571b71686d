#include "runtime/recorder.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <numeric>

#include "codegen/codec_rules.h"
#include "runtime/executor.h"
#include "runtime/host_mirror.h"
#include "runtime/lattice.h"
#include "runtime/observer.h"
#include "runtime/selections.h"

namespace latjit::detail {
namespace {

/// The terms of one statement, operands first, and what they have in common.
class Survey {
 public:
  void start() {
    terms.clear();
    lattice = nullptr;
    batchSize = 0;
    usesMembers = false;
    lastShift_ = 0;
    unplaced_.clear();
    pending_.clear();
    ++visit_;
  }

  /// Returns the root's place in `terms`.
  int add(Term* root) {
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
      note(*term);
    }
    return root->index;
  }

  void note(Term& term) {
    if (term.op == Op::Shift) lastShift_ = std::max(lastShift_, term.imm >> 1);
    if (term.op == Op::Coordinate) place(static_cast<PlacedTerm&>(term));
    if (term.op == Op::Scalar && term.batched) noteBatch(static_cast<ValueTerm&>(term).members);
    if (term.op != Op::Field) return;
    if (!term.batched) {
      usesMembers |= static_cast<FieldTerm&>(term).isMember;
      return noteField(static_cast<FieldTerm&>(term));
    }
    const auto& batch = static_cast<BatchTerm&>(term);
    noteBatch(static_cast<int>(batch.members.size()));
    std::erase_if(active, [&](int i) { return !std::ranges::binary_search(batch.active, i); });
    for (const Ref& member : batch.members) {
      noteField(asField(member));
      if (asField(member).codec == asField(batch.members[0]).codec) continue;
      throw Error("the members of a batch have different codecs: call storeAs on the whole batch");
    }
  }

  /// Settles the geometry, and gives it to the fields that have none.
  void finish() {
    if (lattice == nullptr) lattice = &defaultGeometry().lattice();
    if (lastShift_ >= std::ssize((*lattice)->extents)) {
      throw Error(
          fmt::format("a shift along direction {} was asked for on a {} lattice: "
                      "directions count from 0",
                      lastShift_, (*lattice)->name()));
    }
    for (PlacedTerm* term : unplaced_) term->lattice = *lattice;
  }

  std::vector<Term*> terms;
  const std::shared_ptr<Lattice>* lattice = nullptr;
  int batchSize = 0;
  std::vector<int> active;
  bool usesMembers = false;  // of a batch, as plain fields

 private:
  void noteField(FieldTerm& field) {
    beforeReading(field);
    place(field);
  }

  void place(PlacedTerm& term) {
    if (!term.lattice) return unplaced_.push_back(&term);
    if (lattice == nullptr) lattice = &term.lattice;
    if (*lattice == term.lattice) return;
    throw Error(
        fmt::format("a statement mixes two geometries, {} on {} and {} on {}: make its "
                    "fields and sets from one Geometry object",
                    (*lattice)->name(), nameOf((*lattice)->backend), term.lattice->name(),
                    nameOf(term.lattice->backend)));
  }

  void noteBatch(int size) {
    if (batchSize == 0) {
      batchSize = size;
      active.resize(size);
      std::iota(active.begin(), active.end(), 0);
    }
    if (size == batchSize) return;
    throw Error(fmt::format("a statement mixes batches of {} and {} members: give them one size",
                            batchSize, size));
  }

  std::uint64_t visit_ = 0;
  int lastShift_ = 0;
  std::vector<PlacedTerm*> unplaced_;
  std::vector<Term*> pending_;
};

const FieldTerm& firstMember(const Term& field) {
  if (field.batched) return asField(static_cast<const BatchTerm&>(field).members[0]);
  return static_cast<const FieldTerm&>(field);
}

class Recorder {
 public:
  /// `result` is the target field, or a ReductionTerm.
  void record(Action action, const Ref& result, const Ref& value, const Selection& sites,
              bool grouped) {
    Statement statement{.action = action};
    survey_.start();
    statement.root = survey_.add(value.get());
    if (action == Action::Assign) survey_.note(*result.get());
    if (sites.colours.get() != nullptr) survey_.note(*sites.colours.get());
    survey_.finish();

    const Geometry geometry(*survey_.lattice);
    statement.sites = grouped ? Sites::All : sitesOf(sites, *geometry.lattice());
    statement.batched = survey_.batchSize != 0;
    if (grouped) statement.groups = survey_.add(coloursOf(sites, geometry).get());
    if (statement.sites == Sites::Masked)
      statement.guard = survey_.add(guardOf(sites, geometry).get());

    if (!canJoin(geometry)) flush();
    if (!lattice_) lattice_ = geometry.lattice();
    usesMembers_ |= survey_.usesMembers;
    if (statement.batched) {
      block_.batchSize = survey_.batchSize;
      block_.active = survey_.active;
    }
    append(statement, result);
  }

  /// Drops the collected statements instead of running them.
  std::pair<Program, Geometry> take() {
    std::pair taken{block_.program, Geometry(lattice_)};
    reset();
    return taken;
  }

  void flushUnlessFusing() {
    if (fusionDepth == 0) flush();
  }

  void flush() {
    if (!lattice_) return;
    // Whether it runs or throws, the block is gone.
    const std::unique_ptr<Recorder, void (*)(Recorder*)> done(this,
                                                              [](Recorder* r) { r->reset(); });
    lattice_->executor().run(block_);
  }

  bool isPending(const FieldTerm& field) const {
    return field.block == blockNumber_ || (field.isMember && block_.batchSize != 0);
  }

  int fusionDepth = 0;

 private:
  /// Slots tell fields apart, so a batch and its members as plain fields cannot share a block.
  bool canJoin(const Geometry& geometry) const {
    const bool batches = block_.batchSize != 0;
    if (lattice_ != geometry.lattice() || (batches && survey_.usesMembers)) return false;
    if (survey_.batchSize == 0) return true;
    return !usesMembers_ &&
           (!batches || (block_.batchSize == survey_.batchSize && block_.active == survey_.active));
  }

  int slotOf(Term& term, std::vector<Ref>& slots) const {
    if (term.block != blockNumber_) {
      term.block = blockNumber_;
      term.slot = static_cast<int>(slots.size());
      slots.emplace_back(&term);
    }
    return term.slot;
  }

  void append(Statement statement, const Ref& result) {
    std::vector<Node>& nodes = block_.program.nodes;
    const auto add = [&](const Node& node) {
      nodes.push_back(node);
      return static_cast<int>(nodes.size()) - 1;
    };
    const auto addCodec = [&](Op op, SiteType type, Codec codec, int operand) {
      return add({op, type, nodes[operand].batched, codecCode(codec), {operand, kAbsent, kAbsent}});
    };
    // From here on a term's index is that of its node.
    for (Term* term : survey_.terms) {
      Node node{term->op, term->type, term->batched, term->imm};
      for (int k = 0; k < 3 && term->in[k] != nullptr; ++k) node.in[k] = term->in[k]->index;
      if (term->op == Op::Scalar) node.imm = slotOf(*term, block_.scalars);
      const FieldTerm* const field = term->op == Op::Field ? &firstMember(*term) : nullptr;
      if (field != nullptr) node.imm = fieldSlot(*term, statement);
      if (field != nullptr) node.type = field->stored;
      term->index = add(node);
      if (node.type != term->type)
        term->index = addCodec(Op::Decode, term->type, field->codec, term->index);
    }
    for (int* id : {&statement.root, &statement.guard, &statement.groups}) {
      if (*id != kAbsent) *id = survey_.terms[*id]->index;
    }
    const bool assigns = statement.action == Action::Assign;
    if (assigns && memberOf(result, 0).encoded()) {
      const FieldTerm& target = memberOf(result, 0);
      statement.root = addCodec(Op::Encode, target.stored, target.codec, statement.root);
    }
    statement.target = slotOf(*result.get(), assigns ? block_.fields : block_.reductions);
    block_.program.statements.push_back(statement);
  }

  /// In `batch = batch[0] * x`, the operand is the member as it was before the statement.
  int fieldSlot(Term& term, const Statement& statement) {
    if (!statement.batched || term.batched || !static_cast<FieldTerm&>(term).isMember) {
      return slotOf(term, block_.fields);
    }
    return slotOf(*snapshot(static_cast<FieldTerm&>(term)).get(), block_.fields);
  }

  void reset() {
    block_.clear();
    lattice_.reset();
    usesMembers_ = false;
    ++blockNumber_;
  }

  Survey survey_;
  BoundProgram block_;
  std::shared_ptr<Lattice> lattice_;  // null if the block is empty
  bool usesMembers_ = false;
  std::uint64_t blockNumber_ = 1;
};

Recorder& recorder() {
  static auto* const instance = new Recorder;
  return *instance;
}

/// All the sites that a field or batch holds.
Selection heldSites(const Ref& target) {
  const Parities held = memberOf(target, 0).held;
  if (held == kBothParities) return {};
  return {Partition::Parity, held - 1, 2};
}

}  // namespace

void flush() { recorder().flush(); }
bool isPending(const FieldTerm& field) { return recorder().isPending(field); }

void beginFusion() { ++recorder().fusionDepth; }

void endFusion() {
  --recorder().fusionDepth;
  recorder().flushUnlessFusing();
}

std::pair<Program, Geometry> rehearseAssignment(const Ref& value) {
  flush();
  recorder().record(Action::Assign, newField(value.get()->type), value, {}, false);
  return recorder().take();
}

void assign(const Ref& target, const Ref& value, const Selection& sites) {
  if (isBatch(value) && !isBatch(target)) {
    throw Error("a batched expression was assigned to a single field: assign it to a Batch");
  }
  if (observer != nullptr && observer->assign(target, value, sites)) return;
  const bool whole = sites.partition == Partition::Whole;
  recorder().record(Action::Assign, target, value, whole ? heldSites(target) : sites, false);
  if (isBatch(target)) {
    for (const Ref& member : membersOf(target)) beforeWriting(asField(member));
  } else {
    beforeWriting(asField(target));
  }
  recorder().flushUnlessFusing();
}

Ref reduce(Reduction kind, const Ref& value, const Selection& sites, bool batched) {
  if (isBatch(value) != batched) {
    throw Error(batched ? "sumEach or sumMultiEach was given no batch: use sum or sumMulti"
                        : "one result was asked of a batched expression: use sumEach or "
                          "sumMultiEach, or reduce one member");
  }
  if (observer != nullptr) observer->hostUses(value);
  auto* const term = new ReductionTerm(value.get()->type);
  Ref reduction(term);
  const bool grouped = kind == Reduction::SumEachSubset;
  term->action = kind == Reduction::Max ? Action::Max : Action::Sum;
  term->batched = batched;
  term->groups = grouped ? sites.count : 1;
  recorder().record(term->action, reduction, value, sites, grouped);
  recorder().flushUnlessFusing();
  return reduction;
}

const std::vector<double>& resultOf(const Ref& reduction) {
  const auto* const term = static_cast<const ReductionTerm*>(reduction.get());
  if (term != nullptr && term->result.empty()) flush();
  if (term != nullptr && !term->result.empty()) return term->result;
  throw Error("the result of a reduction was read, but none was started or its statement failed");
}

}  // namespace latjit::detail
