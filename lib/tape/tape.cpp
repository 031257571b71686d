#include <latjit/error.h>
#include <latjit/tape.h>

#include <algorithm>
#include <exception>

#include "reverse.h"

namespace latjit {

using detail::observer, detail::Ref, detail::Refs;
using detail::tape::Gradients, detail::tape::Recording, detail::tape::Unobserved;

struct detail::tape::Gradients {
  std::vector<Recording::Watched> watched;
  Refs formulas;

  std::size_t indexOf(const Ref& field) const {
    const auto entry =
        std::ranges::find(watched, field.get(), [](const auto& one) { return one.field.get(); });
    if (entry != watched.end()) return entry - watched.begin();
    throw Error(
        "a gradient was asked for a field that the tape does not watch: give the very field that "
        "was watched, not a copy");
  }
};

namespace {

Recording* currentRecording() { return dynamic_cast<Recording*>(observer); }

Recording& whileRecording(const std::unique_ptr<Recording>& recording) {
  if (recording && recording.get() == observer) return *recording;
  throw Error(
      "a tape was used while it is not recording: that is inside untaped or a written rule, or "
      "after its first gradient");
}

/// Those of a finished tape, which this finishes if need be.
const Gradients& gradientsOf(std::unique_ptr<Recording>& recording,
                             std::unique_ptr<Gradients>& gradients) {
  if (gradients) return *gradients;
  if (whileRecording(recording).openCheckpoints != 0) {
    throw Error("a gradient was asked for inside a checkpoint: ask after its block");
  }
  const std::unique_ptr<Recording> finished = std::move(recording);
  observer = nullptr;
  finished->finish();
  if (!finished->hasSums) {
    throw Error(
        "nothing that was added to a tape depends on a watched field: compute the action from the "
        "watched fields after the tape is made, and outside untaped");
  }
  gradients = std::make_unique<Gradients>(Gradients{finished->watched, reverse(*finished)});
  return *gradients;
}

/// Runs a block, and then `after` even if the block throws.
void runThen(const std::function<void()>& block, const std::function<void()>& after) {
  try {
    block();
  } catch (...) {
    after();
    throw;
  }
  after();
}

}  // namespace

Refs detail::applyWithRule(const Refs& inputs, WrittenRule rule) {
  Recording* const recording = currentRecording();
  if (recording == nullptr) return rule.function(inputs);
  const Unobserved unobserved;
  return recording->applyRule(inputs, std::move(rule));
}

Ref detail::constantCopy(const Ref& field) {
  Recording* const recording = currentRecording();
  const Unobserved unobserved;
  if (recording != nullptr) recording->deliver(field);
  return copyField(field);
}

Tape::Tape() : recording_(std::make_unique<Recording>()) {
  if (recording()) {
    throw Error("a tape was made while another is recording: make it inside untaped");
  }
  observer = recording_.get();
}

Tape::Tape(const GaugeField& u) : Tape() {
  for (const LatticeColorMatrix& link : u) watch(link);
}

Tape::~Tape() noexcept(false) {
  if (!recording_) return;
  if (observer == recording_.get()) observer = nullptr;
  const Unobserved unobserved;
  try {
    recording_->finish();
  } catch (...) {
    if (std::uncaught_exceptions() == 0) throw;  // else the first error is the one to report
  }
}

bool Tape::recording() { return currentRecording() != nullptr; }

void Tape::watchNode(const Ref& field) {
  Recording& recording = whileRecording(recording_);
  const Unobserved unobserved;
  recording.watch(field);
}

void Tape::add(const Expr<LatticeReal::Site>& density, const Subset& sites) {
  Recording& recording = whileRecording(recording_);
  const Unobserved unobserved;
  recording.addSum(density.node(), sites.selection());
}

Ref Tape::gradientNode(const Ref& field) {
  const Gradients& gradients = gradientsOf(recording_, gradients_);
  return gradients.formulas[gradients.indexOf(field)];
}

Expr<LatticeColorMatrix::Site> Tape::force(const LatticeColorMatrix& link) {
  const auto g = gradient(link);
  const LatticeColorMatrix u(gradients_->watched[gradients_->indexOf(link.node())].version);
  const auto loops = u * adj(g);
  const auto difference = loops - adj(loops);
  return 0.25 * (difference - trace(difference) * (1.0 / Nc));
}

void untaped(const std::function<void()>& block) {
  Recording* const recording = currentRecording();
  if (recording == nullptr) return block();
  const Unobserved unobserved;
  recording->deliverAll();
  runThen(block, [&] { recording->forgetOverwritten(); });
}

void checkpoint(const std::function<void()>& block) {
  Recording* const recording = currentRecording();
  if (recording == nullptr) return block();
  const int begin = recording->openCheckpoint();
  runThen(block, [&] {
    const Unobserved unobserved;
    recording->closeCheckpoint(begin);
  });
}

}  // namespace latjit
