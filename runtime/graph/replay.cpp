// Replays recorded blocks. The plain way hands each to its executor, and serves under any pool,
// tuner or grid of ranks. Once a pass has only launched kernels, its launches are bundled, which on
// a GPU is a CUDA graph. The bundle serves for as long as every operand stays where it was.
#include <latjit/detail/device_graph.h>
#include <latjit/detail/field_name.h>
#include <latjit/error.h>

#include "runtime/graph/packing.h"
#include "runtime/graph/recorder.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/executor.h"
#include "runtime/memory/host_mirror.h"
#include "runtime/process/turn.h"
#include "runtime/profile/profile.h"

namespace latjit::detail {

class RecordedBlocks {
 public:
  explicit RecordedBlocks(std::vector<RecordedBlock> blocks)
      : blocks_(std::move(blocks)), fitTests_(takeRecordedFitTests()) {
    findOperands();
  }

  void replay() {
    const Turn turn;
    FieldName::separateAll();
    flush();
    if (blocks_.empty() || rehearsing()) return;
    for (const Operand& operand : operands_) {
      FieldTerm& field = *operand.field;
      if (field.codec != operand.codec || field.held != operand.held ||
          field.lattice.get() != operand.lattice) {
        throw Error(
            "a field has changed its codec, sites or geometry since a recording used it: record "
            "the statements again");
      }
      operand.written ? beforeWriting(field) : beforeReading(field);
    }
    bundleHolds() ? runBundle() : runPlainly();
    for (const RecordedFitTest& test : fitTests_) test.require();
  }

 private:
  struct Operand {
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

  Pool& pool() const { return blocks_[0].lattice->pool(); }

  /// The planner's temporaries come last in a block, once it has run.
  void findOperands() {
    std::map<FieldTerm*, bool> written;
    for (const auto& [lattice, bound] : blocks_) {
      const Signature signature(bound.program);
      for (std::size_t slot = 0; slot < bound.fields.size(); ++slot) {
        for (const int member : bound.membersFor(isBatch(bound.fields[slot]))) {
          written[&memberOf(bound.fields[slot], member)] |=
              slot >= signature.fields.size() || signature.fields[slot].written;
        }
      }
      for (const Ref& sum : bound.reductions)
        written[&asField(static_cast<ReductionTerm*>(sum.get())->accumulators)] = true;
    }
    operands_.clear();
    for (const auto& [field, isWritten] : written) {
      operands_.push_back(
          {field, isWritten, field->codec, field->held, field->lattice.get(), addressOf(*field)});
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
    return bundle_ && std::ranges::all_of(operands_, stayed) &&
           std::ranges::all_of(log_.launches, mayRepeat);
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

  /// A field that the statements made is new, and so zero, each time.
  void forgetLastPass() {
    for (const Operand& operand : operands_) {
      if (operand.field->madeInRecording && operand.field->startedAsZero)
        operand.field->buffer.reset();
    }
    if (!interrupted_) return;
    for (const RecordedBlock& block : blocks_) {
      for (const Ref& sum : block.bound.reductions)
        asField(static_cast<ReductionTerm*>(sum.get())->accumulators).buffer.reset();
    }
  }

  void runPlainly() {
    bundle_ = nullptr;
    log_ = {};
    forgetLastPass();
    const std::uint64_t arrivals = pool().arrivals();
    interrupted_ = true;
    for (auto& [lattice, bound] : blocks_) {
      log_.complete &= !lattice->distributed() && &lattice->pool() == &pool();
      lattice->executor().run(bound, log_.complete ? &log_ : nullptr);
    }
    interrupted_ = false;
    if (!log_.complete || pool().arrivals() != arrivals || profiling()) return;
    findOperands();
    bundle_ = blocks_[0].lattice->device().bundle([this] {
      for (const KernelStart& start : log_.starts) start.issue();
    });
  }

  std::vector<RecordedBlock> blocks_;
  std::vector<RecordedFitTest> fitTests_;
  std::vector<Operand> operands_;
  LaunchLog log_;
  std::function<void()> bundle_;
  bool interrupted_ = false;
};

std::shared_ptr<RecordedBlocks> record(const std::function<void()>& block) {
  const Reservation reservation;
  if (!recording()) takeRecordedFitTests();  // those of a block that threw
  return std::make_shared<RecordedBlocks>(collectBlocks(block));
}

void replay(RecordedBlocks& blocks) { blocks.replay(); }

}  // namespace latjit::detail
