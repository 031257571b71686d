#include <latjit/error.h>
#include <latjit/tape.h>

#include <algorithm>
#include <exception>

#include "journal.h"
#include "script.h"

namespace latjit {

using detail::observer, detail::Ref, detail::Refs;
using detail::tape::Gradients, detail::tape::Journal, detail::tape::Unobserved;

struct detail::tape::Gradients {
  std::vector<Journal::Watched> watched;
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

Journal* currentJournal() { return dynamic_cast<Journal*>(observer); }

Journal& whileRecording(const std::unique_ptr<Journal>& journal) {
  if (journal && journal.get() == observer) return *journal;
  throw Error(
      "a tape was used while it is not recording: that is inside untaped or a written rule, or "
      "after its first gradient");
}

/// Those of a finished tape, which this finishes if need be.
const Gradients& gradientsOf(std::unique_ptr<Journal>& journal,
                             std::unique_ptr<Gradients>& gradients) {
  if (gradients) return *gradients;
  if (whileRecording(journal).openCheckpoints != 0) {
    throw Error("a gradient was asked for inside a checkpoint: ask after its block");
  }
  const detail::Reservation reservation;
  std::unique_ptr<Journal> finished = std::move(journal);
  observer = nullptr;
  finished->finish();
  if (!finished->hasSums) {
    throw Error(
        "nothing that was added to a tape depends on a watched field: compute the action from the "
        "watched fields after the tape is made, and outside untaped");
  }
  const auto script = scriptFor(finished->steps);
  detail::tape::Frame frame = std::move(finished->steps.numbering.frame);
  Gradients found{std::move(finished->watched), {}};
  finished.reset();  // so that only the frame holds the values
  found.formulas = script->run(std::move(frame));
  gradients = std::make_unique<Gradients>(std::move(found));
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

void runCheckpoint(const std::function<void()>& block, Journal::Frees frees) {
  Journal* const journal = currentJournal();
  if (journal == nullptr) return block();
  const int begin = journal->openCheckpoint();
  runThen(block, [&] {
    const Unobserved unobserved;
    journal->closeCheckpoint(begin, frees);
  });
}

}  // namespace

Refs detail::applyWithRule(const Refs& inputs, WrittenRule rule) {
  Journal* const journal = currentJournal();
  if (journal == nullptr) return rule.function(inputs);
  const Unobserved unobserved;
  return journal->applyRule(inputs, std::move(rule));
}

Ref detail::constantCopy(const Ref& field) {
  Journal* const journal = currentJournal();
  const Unobserved unobserved;
  if (journal != nullptr) journal->deliver(field);
  return copyField(field);
}

Tape::Tape() : journal_(std::make_unique<Journal>()) {
  static std::uint64_t made = 0;
  serialNumber_ = ++made;
  if (recording()) {
    throw Error("a tape was made while another is recording: make it inside untaped");
  }
  observer = journal_.get();
}

Tape::~Tape() noexcept(false) {
  if (!journal_) return;
  if (observer == journal_.get()) observer = nullptr;
  const Unobserved unobserved;
  try {
    journal_->finish();
  } catch (...) {
    if (std::uncaught_exceptions() == 0) throw;  // else the first error is the one to report
  }
}

bool Tape::recording() { return currentJournal() != nullptr; }

std::int64_t Tape::derivations() { return detail::tape::scriptsDerived(); }

void Tape::forgetDerivations() {
  const detail::Reservation reservation;
  detail::tape::forgetScripts();
}

void Tape::weighted(double weight, const std::function<void()>& block) {
  const double outer = whileRecording(journal_).weight;
  journal_->weight *= weight;
  runThen(block, [&] {
    if (journal_) journal_->weight = outer;  // a gradient in the block has ended the recording
  });
}

void Tape::watchNode(const Ref& field) {
  Journal& journal = whileRecording(journal_);
  const Unobserved unobserved;
  journal.watch(field);
}

void Tape::add(const Expr<LatticeReal::Site>& density, const Subset& sites) {
  Journal& journal = whileRecording(journal_);
  const Unobserved unobserved;
  journal.addSum(density.node(), sites.selection());
}

Ref Tape::gradientNode(const Ref& field) {
  const Gradients& gradients = gradientsOf(journal_, gradients_);
  return gradients.formulas[gradients.indexOf(field)];
}

AnyExpr Tape::force(const AnyField& link) {
  const auto g = gradient(link);
  const AnyField u(gradients_->watched[gradients_->indexOf(link.node())].value);
  const auto loops = u * adj(g);
  const auto difference = loops - adj(loops);
  return 0.25 * (difference - trace(difference) * (1.0 / u.type().colour.size));
}

AnyField withRule(const AnyField& x, std::function<AnyField(const AnyField&)> function,
                  std::function<AnyField(const AnyField&, const AnyExpr&)> pullBack) {
  const auto forward = [function = std::move(function)](const Refs& in) {
    return Refs{function(AnyField(in[0])).node()};
  };
  const auto backward = [pullBack = std::move(pullBack)](const Refs& in, const Refs& adjoints) {
    return Refs{pullBack(AnyField(in[0]), AnyExpr(adjoints[0])).node()};
  };
  return AnyField(detail::applyWithRule({x.node()}, {forward, backward})[0]);
}

void untaped(const std::function<void()>& block) {
  Journal* const journal = currentJournal();
  if (journal == nullptr) return block();
  const Unobserved unobserved;
  journal->deliverAll();
  runThen(block, [&] { journal->forgetOverwritten(); });
}

void checkpoint(const std::function<void()>& block) {
  runCheckpoint(block, Journal::Frees::Always);
}

void checkpointIfLarge(const std::function<void()>& block) {
  runCheckpoint(block, Journal::Frees::IfLarge);
}

}  // namespace latjit
