#include "runtime/graph/recorder.h"

#include <fmt/format.h>
#include <latjit/backend.h>
#include <latjit/detail/device_graph.h>
#include <latjit/detail/field_name.h>
#include <latjit/detail/interruption.h>
#include <latjit/detail/job_scope.h>
#include <latjit/error.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <algorithm>

#include "codegen/lowering/arguments.h"
#include "runtime/graph/packing.h"
#include "runtime/graph/relations.h"
#include "runtime/graph/run_window.h"
#include "runtime/graph/selections.h"
#include "runtime/graph/statement_block.h"
#include "runtime/graph/traced_blocks.h"
#include "runtime/graph/waiting.h"
#include "runtime/graph/window_length.h"
#include "runtime/kernels/background.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/executor.h"
#include "runtime/memory/field_memory.h"
#include "runtime/memory/host_mirror.h"
#include "runtime/process/settings.h"
#include "runtime/process/turn.h"
#include "runtime/profile/call_site.h"
#include "runtime/profile/profile.h"
#include "runtime/ranks/communicator.h"

namespace latjit::detail {
namespace {

/// Whether anything but the window knows the field or batch.
bool outlivesWindow(const Ref& field) {
  const auto isKnown = [](const Ref& term) { return term.get()->owners() > 1; };
  return isKnown(field) || (isBatch(field) && std::ranges::any_of(membersOf(field), isKnown));
}

/// The main thread's own objects are destroyed before any static one, and before MPI is left.
struct FinishAtExit {
  FinishAtExit() = default;
  FinishAtExit(const FinishAtExit&) = delete;
  ~FinishAtExit() try {
    if (::gettid() != ::getpid()) return;
    enterScope(WaitingScope::Undeferred);
    awaitBackground();
  } catch (const Error& error) {
    Ranks::fail(fmt::format("latjit: error: {}", error.what()));
  }
};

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
    std::pair taken{block.bound.program, Geometry(block.lattice)};
    reset();
    return taken;
  }

  /// Whether the statements that come now wait for a need of the host.
  bool defers() const {
    static const bool enabled = mayDefer();
    const auto in = [&](WaitingScope scope) { return scopes[static_cast<int>(scope)] != 0; };
    return enabled && fusionDepth == 0 && trace == nullptr && !rehearses &&
           !in(WaitingScope::Undeferred) && (!in(WaitingScope::Job) || in(WaitingScope::Operation));
  }

  /// Comes after each statement.
  void runUnlessWaiting() {
    if (fusionDepth != 0 || trace != nullptr) return;
    if (!defers() || urgent_) return flush();
    thread_local const FinishAtExit finishAtExit;
    block.bound.waited = true;
  }

  void finishWaiting() {
    if (deferred_ && !running_) flush();
  }

  void flush() {
    while (!block.empty()) endBlock();
  }

  void reset() {
    for (const auto& [table, total] : awaited_) asField(table).awaited = false;
    awaited_.clear();
    block.clear();
    length_.clear();
    deferred_ = urgent_ = running_ = false;
  }

  bool inPendingBatch(const FieldTerm& field) const {
    const auto uses = [&](const StatementBlock& one) { return one.usesBatch(field.batch); };
    return field.batch != 0 &&
           (uses(block) || (trace != nullptr && std::ranges::any_of(trace->blocks, uses)));
  }

  bool mayRename(const FieldTerm& a, const FieldTerm& b) const {
    constexpr std::size_t kMostNames = 4096;  // or a loop of copies would never end its window
    if (defers() && block.names().size() >= kMostNames) return false;
    const auto isPlain = [](const FieldTerm& field) {
      return field.batch == 0 && field.entries == 0;
    };
    return isPlain(a) && isPlain(b) && a.lattice && a.lattice == b.lattice && a.held == b.held &&
           a.codec == b.codec &&
           (trace == nullptr || trace->memory != TracedFunction::Memory::Kept);
  }

  StatementBlock block;
  int fusionDepth = 0;
  std::array<int, 3> scopes{};    // how many of each kind are open
  TracedBlocks* trace = nullptr;  // takes the blocks, instead of the executor
  bool rehearses = false;

 private:
  void admit(const Order& order) {
    Statement statement = survey(order, survey_);
    const bool waits = defers();
    const bool bounded = waits || (trace != nullptr && fusionDepth == 0 &&
                                   trace->memory == TracedFunction::Memory::Returned);
    const bool tooLarge = waits && (exceedsPool(order) || exceedsArguments());
    if (tooLarge || (bounded && length_.endsHere(block)) || !block.canJoin(survey_)) {
      endBlock();
      survey_.awaitsSums = false;
      if (tooLarge || !block.canJoin(survey_)) flush();
    }
    urgent_ |= tooLarge || (waits && programUsesMpi() && isCollective(order));
    append(statement, survey_, order.result);
  }

  void append(const Statement& statement, const Survey& survey, const Ref& result) {
    block.append(statement, survey, result);
    if (!defers()) return;
    deferred_ = true;
    if (profiling())
      block.bound.callSites.resize(block.bound.program.statements.size(), &callSite());
  }

  // A statement that may be refused for its size runs at once, so that it is the one to throw.
  bool exceedsArguments() const {
    int bytes = 0;
    for (const Term* term : survey_.terms) {
      if (term->op == Op::Scalar) bytes += term->type.bytes() * (term->batched ? kMaxMembers : 1);
    }
    return bytes > kMaxArgumentBytes * 3 / 4;
  }

  bool exceedsPool(const Order& order) const {
    const std::size_t capacity = (*survey_.lattice)->pool().capacity();
    if (capacity == SIZE_MAX) return false;
    std::size_t bytes = 0;
    for (Term* term : survey_.terms) {
      if (term->op == Op::Field && term != order.result.get())
        bytes += storedBytes(firstMember(*term));
    }
    if (order.action == Action::Assign) bytes += storedBytes(memberOf(order.result, 0));
    return bytes > capacity;
  }

  /// It cannot wait in a program that may next block in its own call of MPI.
  bool isCollective(const Order& order) const {
    const auto shifts = [](const Term* term) { return term->op == Op::Shift; };
    return order.action != Action::Assign || std::ranges::any_of(survey_.terms, shifts);
  }

  static Statement survey(const Order& order, Survey& survey) {
    Statement statement{.action = order.action};
    const Selection& sites = order.sites;
    survey.start();
    statement.root = survey.add(order.value.get());
    if (order.groups != nullptr) statement.groups = survey.add(order.groups);
    if (order.action == Action::Assign) survey.noteTarget(*order.result.get());
    if (sites.colours.get() != nullptr) survey.note(*sites.colours.get());
    survey.finish();
    if (order.value.get()->relates) survey.checkDirections();

    const Geometry geometry(*survey.lattice);
    if (survey.hasHalves) {
      const Parities visited = order.eachSubset ? kBothParities : paritiesOf(sites);
      survey.requireHeldOperands({statement.root, statement.groups}, visited);
      if (order.action == Action::Assign)
        requireHeld(memberOf(order.result, 0), visited, "written");
    }
    statement.sites = order.eachSubset ? Sites::All : sitesOf(sites, *geometry.lattice());
    statement.batched = survey.batchSize != 0;
    if (order.eachSubset) {
      statement.groups = survey.add(coloursOf(sites, geometry).get());
    } else if (statement.sites == Sites::Masked || sites.partition == Partition::Custom) {
      statement.guard = survey.add(guardOf(sites, geometry).get());
    }
    return statement;
  }

  /// Hands the block on. The totals of its sums into tables start the next.
  void endBlock() {
    if (block.empty()) return;
    const auto awaited = awaited_;
    const bool waited = block.bound.waited;
    {
      // Whether it runs or throws, the block is gone.
      const std::unique_ptr<Recorder, void (*)(Recorder*)> done(this,
                                                                [](Recorder* r) { r->reset(); });
      if (trace != nullptr) {
        trace->blocks.push_back(std::move(block));
      } else {
        run();
      }
    }
    // One table's total may fail before the next is collected.
    for (const auto& [table, total] : awaited) asField(table).lost = waited;
    for (const auto& [table, total] : awaited) {
      Survey own;  // another statement may be half surveyed
      const Statement statement = survey({Action::Assign, table, total, {}}, own);
      if (!block.canJoin(own)) endBlock();
      append(statement, own, table);
      asField(table).lost = false;
      block.bound.waited = waited;
    }
  }

  void run() try {
    running_ = true;
    block.markLive(outlivesWindow);
    block.settle();
    if (block.lattice && rehearses) {
      block.lattice->executor().declare(block.bound);
    } else if (block.lattice && deferred_) {
      runWindow(*block.lattice, block.bound);
    } else if (block.lattice) {
      block.lattice->executor().run(block.bound);
    }
    block.handOver();
  } catch (...) {
    // The program has gone on from these statements, and may go on from this error.
    if (!block.bound.waited) throw;
    const auto lose = [](FieldTerm& field) { field.lost = true; };
    for (const StatementBlock::Name& name : block.names()) {
      if (name.changed) forEachMember(name.field, lose);
    }
    for (const auto& [table, total] : awaited_) lose(asField(table));
    throw;
  }

  Survey survey_;
  WindowLength length_;
  std::vector<std::pair<Ref, Ref>> awaited_;  // tables, and their totals
  bool deferred_ = false;                     // other ranks' or runs' windows may differ from it
  bool urgent_ = false;                       // the last statement must not wait
  bool running_ = false;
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

void cutWindow() {
  const Turn turn;
  recorder().flush();
}

void finishWaiting() {
  const Turn turn(Waiting{});
  recorder().finishWaiting();
}

void dropWaiting() {
  const Turn turn(Waiting{});
  if (!recording() && !fusing()) recorder().reset();
}

void enterScope(WaitingScope scope) {
  const Turn turn(Waiting{});
  recorder().finishWaiting();
  ++recorder().scopes[static_cast<int>(scope)];
}

void leaveScope(WaitingScope scope) noexcept {
  const Turn turn(Waiting{});
  --recorder().scopes[static_cast<int>(scope)];
}

Undeferred::Undeferred() { enterScope(WaitingScope::Undeferred); }
Undeferred::~Undeferred() { leaveScope(WaitingScope::Undeferred); }
JobScope::JobScope() { enterScope(WaitingScope::Job); }
JobScope::~JobScope() { leaveScope(WaitingScope::Job); }

bool isPending(const FieldTerm& field) {
  return recording() || recorder().block.knows(field) || inPendingBatch(field);
}

bool isBehind(const FieldTerm& field) {
  return recording() || recorder().block.changes(field) || inPendingBatch(field);
}

bool inPendingBatch(const FieldTerm& field) { return recorder().inPendingBatch(field); }
bool isHeldByWindow(const Term& field) { return !recording() && recorder().block.knows(field); }
bool recording() { return recorder().trace != nullptr; }
std::uint64_t traceSerial() { return recording() ? recorder().trace->serial : 0; }
bool rehearsing() { return recorder().rehearses; }

bool copyByRenaming(const Ref& target, const Ref& source) {
  if (!recorder().mayRename(asField(target), asField(source))) return false;
  recorder().block.copy(target, source);
  return true;
}

bool swapByRenaming(const Ref& a, const Ref& b) {
  if (!recorder().mayRename(asField(a), asField(b))) return false;
  recorder().block.swap(a, b);
  return true;
}

void collect(TracedBlocks& trace, const std::function<void()>& statements) {
  if (observer != nullptr) throw Error("a recording was made on a tape: make it before or after");
  const Reservation reservation;
  separateMovedFields();
  flush();
  const int fusionDepth = std::exchange(recorder().fusionDepth, 0);
  const auto leave = [fusionDepth](Recorder* r) {
    r->reset();
    r->trace = nullptr;
    r->fusionDepth = fusionDepth;
  };
  const std::unique_ptr<Recorder, decltype(leave)> collecting(&recorder(), leave);
  collecting->trace = &trace;
  statements();
  separateMovedFields();
  cutWindow();
}

void rehearse(const std::function<void()>& block) {
  const Reservation reservation;
  if (!mayCompile() || rehearsing()) return finishWaiting();
  separateMovedFields();
  flush();
  const std::unique_ptr<Recorder, void (*)(Recorder*)> rehearsal(&recorder(), [](Recorder* r) {
    r->reset();
    r->rehearses = false;
  });
  rehearsal->rehearses = true;
  block();
  cutWindow();
}

void recordSum(const Ref& reduction, const Ref& value, const Ref& index, const Selection& sites,
               const Ref& table, const Ref& total) {
  if (observer != nullptr) observer->hostUses(value);
  const Turn turn;
  recorder().record({Action::Sum, reduction, value, sites, false, index.get()});
  recorder().assignAfterBlock(table, total);
  noteWriting(asField(table));
  recorder().runUnlessWaiting();
}

void separateMovedFields() {
  const Turn turn;
  FieldName::separateAll();
}

bool fusing() { return recorder().fusionDepth > 0; }

void beginFusion() {
  const Turn turn;
  recorder().finishWaiting();
  reserveTurns();
  ++recorder().fusionDepth;
}

void endFusion() {
  const Turn turn(Waiting{});
  releaseTurns();
  if (--recorder().fusionDepth == 0 && !recording()) recorder().flush();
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
  if (!whole) forEachMember(target, requireValues);
  recorder().record({Action::Assign, target, value, written});
  forEachMember(target, beforeWriting);
  for (const int member : recorder().block.bound.membersFor(isBatch(target)))
    memberOf(target, member).lost = false;
  recorder().runUnlessWaiting();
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
  recorder().runUnlessWaiting();
  return reduction;
}

const std::vector<double>& resultOf(const Ref& reduction) {
  auto* const term = static_cast<ReductionTerm*>(reduction.get());
  checkInterruption();
  const Turn turn;
  if (term != nullptr && term->fetch) term->result = std::exchange(term->fetch, {})();
  if (term != nullptr && term->result.empty()) flush();
  if (term != nullptr && !term->result.empty()) return term->result;
  throw Error("the result of a reduction was read, but none was started or its statement failed");
}

}  // namespace latjit::detail
