// Calls traced functions. The plain way hands each to its executor, and serves under any pool,
// tuner or grid of ranks. Once a pass has only queued work, that is bundled, which on
// a GPU is a CUDA graph. The bundle serves for as long as every operand stays where it was.
#include <latjit/detail/device_graph.h>
#include <latjit/detail/field_name.h>
#include <latjit/error.h>
#include <latjit/options.h>

#include <algorithm>

#include "runtime/graph/packing.h"
#include "runtime/graph/parameters.h"
#include "runtime/graph/recorder.h"
#include "runtime/graph/traced_blocks.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/executor.h"
#include "runtime/launch/step_listener.h"
#include "runtime/memory/host_mirror.h"
#include "runtime/process/turn.h"
#include "runtime/profile/profile.h"
#include "runtime/transports/transports.h"

namespace latjit::detail {

class Replay {
 public:
  Replay(const Refs& fields, const Refs& scalars, const TracedFunction::Body& body,
         TracedFunction::Memory memory)
      : parameters_(fields, scalars), trace_{memory, newVisit()} {
    if (!recording()) takeRecordedFitTests();  // those of a body that threw
    collect(trace_, [&] { body(parameters_.fields(), parameters_.scalars()); });
    fitTests_ = takeRecordedFitTests();
    trace_.settle();
    findOperands();
    for (const Operand& operand : operands_) {
      if (operand.written) noteWriting(*operand.field);  // it has not had what it was told
      parameters_.noteUse(*operand.field, operand.written);
    }
  }

  const FormalParameters& parameters() const { return parameters_; }

  void declare() {
    for (const StatementBlock& block : trace_.blocks) {
      if (block.lattice) block.lattice->executor().declare(block.bound);
    }
  }

  void call(const Refs& fields, const Refs& scalars) {
    if (observer != nullptr) {
      for (const Ref& field : fields) observer->hostUses(field);
    }
    FieldName::separateAll();
    flush();
    if (rehearsing()) return declare();
    for (const Operand& operand : operands_) {
      FieldTerm& field = *operand.field;
      if (field.codec != operand.codec || field.held != operand.held ||
          field.lattice.get() != operand.lattice) {
        throw Error(
            "a field has changed its codec, sites or geometry since a recording used it: record "
            "the statements again");
      }
      requireValues(field);
      operand.written ? beforeWriting(field) : beforeReading(field);
    }
    const FormalParameters::Call call(parameters_, fields, scalars);
    if (!call.repeats()) bundle_ = nullptr;
    allRanksCan(bundleHolds()) ? runBundle() : runPlainly(call.repeats());
    for (const RecordedFitTest& test : fitTests_) test.require();
  }

 private:
  struct Operand {
    Ref owner;  // a temporary may leave its block with the plan
    FieldTerm* field;
    bool written;
    Codec codec;
    Parities held;
    const Lattice* lattice;
    const void* address = nullptr;
  };

  static const void* addressOf(const FieldTerm& field) {
    return field.buffer ? field.buffer->address() : nullptr;
  }

  /// Of a trace that keeps its memory, each of whose blocks has statements.
  Lattice& firstLattice() const { return *trace_.blocks[0].lattice; }
  Pool& pool() const { return firstLattice().pool(); }

  /// Make a bundle, or run it.
  bool allRanksCan(bool can) const {
    for (const StatementBlock& block : trace_.blocks) {
      if (keeps() && block.lattice->distributed())
        return Transports::of(*block.lattice).agreeOnGraph(can);
    }
    return can;
  }

  /// The planner's temporaries come last in a block, once it has run.
  void findOperands() {
    std::map<FieldTerm*, bool> written;
    for (const StatementBlock& block : trace_.blocks) {
      const BoundProgram& bound = block.bound;
      const auto note = [&](const Ref& field, bool isWritten) {
        for (const int member : bound.membersFor(isBatch(field)))
          written[&memberOf(field, member)] |= isWritten;
      };
      for (const StatementBlock::Name& name : block.names()) note(name.field, name.changed);
      for (const Ref& temporary : std::span(bound.fields).subspan(bound.dead.size()))
        note(temporary, true);
      for (const Ref& sum : bound.reductions)
        written[&asField(static_cast<ReductionTerm*>(sum.get())->accumulators)] = true;
    }
    operands_.clear();
    for (const auto& [field, isWritten] : written) {
      operands_.push_back({Ref(field), field, isWritten, field->codec, field->held,
                           field->lattice.get(), addressOf(*field)});
    }
  }

  bool bundleHolds() const {
    const auto stayed = [](const Operand& operand) {
      const FieldTerm& field = *operand.field;
      return addressOf(field) == operand.address &&
             !(operand.written && field.buffer.use_count() > 1);
    };
    const auto mayRepeat = [](const LaunchLog::Launch& launch) {
      return launch.launcher->mayRepeat(launch.members);
    };
    return bundle_ && !stepListener && options().poolBytes == poolBytes_ &&
           std::ranges::all_of(operands_, stayed) && std::ranges::all_of(log_.launches, mayRepeat);
  }

  void runBundle() {
    pool().begin(0);
    for (const Operand& operand : operands_) {
      if (operand.address != nullptr)
        pool().use(*operand.field->buffer, operand.written ? Use::Modify : Use::Read);
    }
    bundle_();
    ++counters().bundledReplays;
    for (const LaunchLog::Launch& launch : log_.launches)
      launch.launcher->countRepeat(launch.members);
  }

  bool keeps() const { return trace_.memory == TracedFunction::Memory::Kept; }

  /// A field that the statements made is new, and so zero, each time.
  void forgetLastPass() {
    for (const Operand& operand : operands_) {
      FieldTerm& field = *operand.field;
      if (field.trace == trace_.serial && (field.startedAsZero || !keeps())) field.buffer.reset();
    }
    if (!interrupted_) return;
    for (const StatementBlock& block : trace_.blocks) {
      for (const Ref& sum : block.bound.reductions)
        asField(static_cast<ReductionTerm*>(sum.get())->accumulators).buffer.reset();
    }
  }

  void runPlainly(bool mayBundle) {
    if (trace_.blocks.empty()) return;
    bundle_ = nullptr;
    log_ = {};
    log_.complete = mayBundle && keeps();
    forgetLastPass();
    const std::uint64_t arrivals = log_.complete ? pool().arrivals() : 0;
    interrupted_ = true;
    for (StatementBlock& block : trace_.blocks) {
      if (Lattice* const lattice = block.lattice.get()) {
        log_.complete = log_.complete && &lattice->pool() == &pool();
        lattice->executor().run(block.bound, log_.complete ? &log_ : nullptr);
      }
      block.handOver();
    }
    interrupted_ = false;
    if (!allRanksCan(log_.complete && pool().arrivals() == arrivals && !profiling())) return;
    findOperands();
    poolBytes_ = options().poolBytes;
    bundle_ = [this] {
      for (const auto& work : log_.work) work();
    };
    // Ranks that share messages must all have a graph or none.
    const auto isSplit = [](const StatementBlock& one) { return one.lattice->split != Extents{}; };
    if (log_.work.size() >= kLeastBundledLaunches || std::ranges::any_of(trace_.blocks, isSplit))
      bundle_ = firstLattice().device().bundle(std::exchange(bundle_, nullptr));
  }

  FormalParameters parameters_;
  TracedBlocks trace_;
  std::vector<RecordedFitTest> fitTests_;
  std::vector<Operand> operands_;
  LaunchLog log_;
  std::function<void()> bundle_;
  std::size_t poolBytes_ = 0;  // another makes the ranks agree anew on how batches are cut
  bool interrupted_ = false;
};

TracedFunction::TracedFunction(const Refs& fields, const Refs& scalars, const Body& body,
                               Memory memory) {
  const Reservation reservation;
  replay_ = std::make_shared<Replay>(fields, scalars, body, memory);
}

bool TracedFunction::accepts(const Refs& fields) const {
  return replay_->parameters().accept(fields);
}

void TracedFunction::operator()(const Refs& fields, const Refs& scalars) const {
  const Turn turn;
  replay_->call(fields, scalars);
}

void TracedFunction::declare() const {
  const Turn turn;
  replay_->declare();
}

}  // namespace latjit::detail
