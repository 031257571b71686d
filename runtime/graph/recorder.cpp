#include "runtime/graph/recorder.h"

#include <latjit/detail/device_graph.h>
#include <latjit/detail/field_name.h>
#include <latjit/error.h>

#include <algorithm>

#include "codegen/rules/codec_rules.h"
#include "runtime/graph/observer.h"
#include "runtime/graph/packing.h"
#include "runtime/graph/relations.h"
#include "runtime/graph/selections.h"
#include "runtime/graph/survey.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/executor.h"
#include "runtime/memory/field_memory.h"
#include "runtime/memory/host_mirror.h"
#include "runtime/process/settings.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

const FieldTerm& firstMember(const Term& field) {
  if (field.batched) return asField(static_cast<const BatchTerm&>(field).members[0]);
  return static_cast<const FieldTerm&>(field);
}

/// Whether only the block still knows the field or batch.
bool diesWithBlock(const Ref& field) {
  const auto alone = [](const Ref& term) { return !hasOtherOwners(term); };
  return alone(field) && (!isBatch(field) || std::ranges::all_of(membersOf(field), alone));
}

bool meet(const std::vector<std::uint64_t>& a, const std::vector<std::uint64_t>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

/// What is asked of the recorder. `result` is the target field, or a ReductionTerm.
struct Order {
  Action action;
  const Ref& result;
  const Ref& value;
  const Selection& sites;
  bool eachSubset = false;
  Term* groups = nullptr;
};

class Recorder {
 public:
  void record(const Order& order) {
    const bool groupsRelate = order.groups != nullptr && order.groups->relates;
    if (!order.value.get()->relates && !groupsRelate) return admit(order);
    const auto store = [&](const Ref& field, const Ref& value, const Selection& sites) {
      admit({Action::Assign, field, value, sites});
    };
    const Ref value = withStoredOperands(order.value, store);
    const Ref groups =
        groupsRelate ? withStoredOperands(Ref(order.groups), store) : Ref(order.groups);
    admit({order.action, order.result, value, order.sites, order.eachSubset, groups.get()});
  }

  void assignAfterBlock(const Ref& table, const Ref& total) {
    asField(table).awaited = true;
    awaited_.emplace_back(table, total);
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
    while (lattice_) endBlock();
  }

  void reset() {
    for (const auto& [table, total] : awaited_) asField(table).awaited = false;
    awaited_.clear();
    block_.clear();
    lattice_.reset();
    batches_.clear();
    batchesOfMembers_.clear();
    ++blockNumber_;
  }

  bool isPending(const FieldTerm& field) const {
    return recorded != nullptr || field.block == blockNumber_ || inPendingBatch(field);
  }

  bool inPendingBatch(const FieldTerm& field) const {
    const auto holds = [&](const RecordedBlock& block) {
      return std::ranges::any_of(block.bound.fields, [&](const Ref& operand) {
        return isBatch(operand) && asBatch(operand).serial == field.batch;
      });
    };
    return std::ranges::count(batches_, field.batch) != 0 ||
           (recorded != nullptr && std::ranges::any_of(*recorded, holds));
  }

  int fusionDepth = 0;
  std::vector<RecordedBlock>* recorded = nullptr;  // takes the blocks, instead of the executor
  bool rehearses = false;

 private:
  void admit(const Order& order) {
    Statement statement = survey(order);
    if (!canJoin()) {
      const bool surveyIsLost = !awaited_.empty();
      endBlock();
      if (surveyIsLost) statement = survey(order);
      if (!canJoin()) endBlock();
    }
    if (!lattice_) lattice_ = *survey_.lattice;
    batches_.insert(batches_.end(), survey_.batches.begin(), survey_.batches.end());
    batchesOfMembers_.insert(batchesOfMembers_.end(), survey_.batchesOfMembers.begin(),
                             survey_.batchesOfMembers.end());
    if (statement.batched) {
      block_.batchSize = survey_.batchSize;
      block_.active = survey_.active;
    }
    append(statement, order.result);
  }

  Statement survey(const Order& order) {
    Statement statement{.action = order.action};
    survey_.start();
    statement.root = survey_.add(order.value.get());
    if (order.groups != nullptr) statement.groups = survey_.add(order.groups);
    if (order.action == Action::Assign) survey_.note(*order.result.get());
    const Selection& sites = order.sites;
    if (sites.colours.get() != nullptr) survey_.note(*sites.colours.get());
    survey_.finish();
    if (order.value.get()->relates) survey_.checkDirections();

    const Geometry geometry(*survey_.lattice);
    if (survey_.hasHalves && !geometry.lattice()->map.order().evenOdd) {
      const Selection visited = order.eachSubset ? Selection() : sites;
      requireHeldOperands(order.value, visited, *geometry.lattice());
      if (order.groups != nullptr)
        requireHeldOperands(Ref(order.groups), visited, *geometry.lattice());
      if (order.action == Action::Assign)
        requireHeld(memberOf(order.result, 0), paritiesOf(visited), "written");
    }
    statement.sites = order.eachSubset ? Sites::All : sitesOf(sites, *geometry.lattice());
    statement.batched = survey_.batchSize != 0;
    if (order.eachSubset) {
      statement.groups = survey_.add(coloursOf(sites, geometry).get());
    } else if (statement.sites == Sites::Masked || sites.partition == Partition::Custom) {
      statement.guard = survey_.add(guardOf(sites, geometry).get());
    }
    return statement;
  }

  /// Hands the block on. The totals of its sums into tables start the next.
  void endBlock() {
    if (!lattice_) return;
    const auto awaited = awaited_;
    {
      // Whether it runs or throws, the block is gone.
      const std::unique_ptr<Recorder, void (*)(Recorder*)> done(this,
                                                                [](Recorder* r) { r->reset(); });
      for (Statement& statement : block_.program.statements) {
        statement.transient =
            statement.action == Action::Assign && diesWithBlock(block_.fields[statement.target]);
      }
      if (rehearses) {
        lattice_->executor().declare(block_);
      } else if (recorded != nullptr) {
        recorded->push_back({lattice_, block_});
        recorded->back().bound.recorded = true;
      } else {
        lattice_->executor().run(block_);
      }
    }
    for (const auto& [table, total] : awaited) record({Action::Assign, table, total, {}});
  }

  /// Slots tell fields apart, so a batch and its members as plain fields cannot share a block.
  bool canJoin() const {
    if (!lattice_) return true;
    if (lattice_ != *survey_.lattice || survey_.awaitsSums ||
        meet(batches_, survey_.batchesOfMembers) || meet(batchesOfMembers_, survey_.batches)) {
      return false;
    }
    return survey_.batchSize == 0 || block_.batchSize == 0 ||
           (block_.batchSize == survey_.batchSize && block_.active == survey_.active);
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
      if (term->op == Op::Shift) node.imm = shiftCodeOn(*lattice_, term->imm);
      if (term->op == Op::Scalar) node.imm = slotOf(*term, block_.scalars);
      if (term->op == Op::Lookup || term->op == Op::Total) {
        node.imm = slotOf(*static_cast<TableTerm*>(term)->table.get(), block_.fields);
      }
      const FieldTerm* const field = term->op == Op::Field ? &firstMember(*term) : nullptr;
      if (field != nullptr) node.imm = fieldSlot(*term, result);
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
  int fieldSlot(Term& term, const Ref& result) {
    const bool toBatch = result.get()->op == Op::Field && isBatch(result);
    if (term.batched || !toBatch || static_cast<FieldTerm&>(term).batch != asBatch(result).serial) {
      return slotOf(term, block_.fields);
    }
    if (recorded != nullptr) {
      throw Error(
          "a recording assigns to a batch from one of its own members: copy the member to a field "
          "first");
    }
    return slotOf(*snapshot(static_cast<FieldTerm&>(term)).get(), block_.fields);
  }

  Survey survey_;
  BoundProgram block_;
  std::shared_ptr<Lattice> lattice_;  // null if the block is empty
  std::vector<std::uint64_t> batches_;
  std::vector<std::uint64_t> batchesOfMembers_;
  std::vector<std::pair<Ref, Ref>> awaited_;  // tables, and their totals
  std::uint64_t blockNumber_ = 1;
};

Recorder& recorder() {
  static auto* const instance = new Recorder;
  return *instance;
}

}  // namespace

Selection heldSites(const Ref& target) { return selectionOf(memberOf(target, 0).held); }

void flush() {
  const Turn turn;
  if (recording()) {
    throw Error(
        "a recording reads a result on the host, or swaps, recodes or imports a field, which a "
        "replay cannot repeat: keep coefficients on the device, as a DeviceScalar, and do the rest "
        "outside");
  }
  recorder().flush();
}

bool isPending(const FieldTerm& field) { return recorder().isPending(field); }
bool inPendingBatch(const FieldTerm& field) { return recorder().inPendingBatch(field); }
bool recording() { return recorder().recorded != nullptr; }
bool rehearsing() { return recorder().rehearses; }

std::vector<RecordedBlock> collectBlocks(const std::function<void()>& statements) {
  if (observer != nullptr) throw Error("a recording was made on a tape: make it before or after");
  const Reservation reservation;
  separateMovedFields();
  flush();
  std::vector<RecordedBlock> blocks;
  const std::unique_ptr<Recorder, void (*)(Recorder*)> collecting(&recorder(), [](Recorder* r) {
    r->reset();
    r->recorded = nullptr;
    --r->fusionDepth;
  });
  collecting->recorded = &blocks;
  ++collecting->fusionDepth;
  statements();
  separateMovedFields();
  const Turn turn;
  collecting->flush();
  return blocks;
}

void rehearse(const std::function<void()>& block) {
  const Reservation reservation;
  if (!mayCompile() || rehearsing()) return;
  separateMovedFields();
  flush();
  const std::unique_ptr<Recorder, void (*)(Recorder*)> rehearsal(&recorder(), [](Recorder* r) {
    r->reset();
    r->rehearses = false;
  });
  rehearsal->rehearses = true;
  block();
  const Turn turn;
  rehearsal->flush();
}

void recordSum(const Ref& reduction, const Ref& value, const Ref& index, const Selection& sites,
               const Ref& table, const Ref& total) {
  if (observer != nullptr) observer->hostUses(value);
  const Turn turn;
  recorder().record({Action::Sum, reduction, value, sites, false, index.get()});
  recorder().assignAfterBlock(table, total);
  recorder().flushUnlessFusing();
}

void separateMovedFields() {
  const Turn turn;
  FieldName::separateAll();
}

bool fusing() { return recorder().fusionDepth > 0; }

void beginFusion() {
  const Turn turn;
  reserveTurns();
  ++recorder().fusionDepth;
}

void endFusion() {
  const Turn turn(Waiting{});
  releaseTurns();
  --recorder().fusionDepth;
  recorder().flushUnlessFusing();
}

std::pair<Program, Geometry> rehearseAssignment(const Ref& value) {
  const Turn turn;
  flush();
  recorder().record({Action::Assign, newField(value.get()->type), value, {}});
  return recorder().take();
}

void assign(const Ref& target, const Ref& value, const Selection& sites) {
  if (isBatch(value) && !isBatch(target)) {
    throw Error("a batched expression was assigned to a single field: assign it to a Batch");
  }
  if (observer != nullptr && observer->assign(target, value, sites)) return;
  const Turn turn;
  FieldName::separateAll();
  const bool whole = sites.partition == Partition::Whole;
  const Selection& written = whole ? heldSites(target) : sites;
  if (memberOf(target, 0).codec.packing != Packing::Full)
    admitToPacking(target, value, written, whole);
  recorder().record({Action::Assign, target, value, written});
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
  const Turn turn;
  auto* const term = new ReductionTerm(value.get()->type);
  Ref reduction(term);
  const bool grouped = kind == Reduction::SumEachSubset;
  term->action = kind == Reduction::Max ? Action::Max : Action::Sum;
  term->batched = batched;
  term->groups = grouped ? sites.count : 1;
  if (recording()) flush();  // which refuses
  recorder().record({term->action, reduction, value, sites, grouped});
  recorder().flushUnlessFusing();
  return reduction;
}

const std::vector<double>& resultOf(const Ref& reduction) {
  auto* const term = static_cast<ReductionTerm*>(reduction.get());
  const Turn turn;
  if (term != nullptr && term->fetch) term->result = std::exchange(term->fetch, {})();
  if (term != nullptr && term->result.empty()) flush();
  if (term != nullptr && !term->result.empty()) return term->result;
  throw Error("the result of a reduction was read, but none was started or its statement failed");
}

}  // namespace latjit::detail
