#include "runtime/launch/executor.h"

#include <latjit/options.h>
#include <xxhash.h>

#include <cstring>

#include "runtime/lattice/lattice.h"
#include "runtime/launch/step_listener.h"
#include "runtime/memory/field_memory.h"

namespace latjit::detail {
namespace {

template <class T>
bool sameBytes(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

template <class T>
std::uint64_t hashOf(const std::vector<T>& items) {
  return XXH3_64bits(items.data(), items.size() * sizeof(T));
}

Selection selectionOf(Sites sites) {
  if (sites == Sites::All) return {};
  return {Partition::Parity, sites == Sites::Even ? 0 : 1, 2};
}

void checkParities(const Step& step, const BoundProgram& bound) {
  for (const FieldUse& use : step.fields) {
    for (const int member : bound.membersFor(isBatch(bound.fields[use.slot]))) {
      const FieldTerm& field = memberOf(bound.fields[use.slot], member);
      requireParities(field, use.read, "read");
      requireParities(field, use.written, "written");
    }
  }
}

/// A copy of everything that two fields hold needs no kernel: they share the memory.
bool shareInsteadOfCopying(const Step& step, const BoundProgram& bound) {
  if (!step.plainCopy || bound.recorded) return false;
  const Ref& source = bound.fields[step.fields[0].slot];
  const Ref& target = bound.fields[step.fields[1].slot];
  for (const int member : bound.membersFor(step.batched)) {
    for (const Ref* field : {&source, &target}) {
      if (storedParities(memberOf(*field, member)) != paritiesOf(step.sites)) return false;
    }
  }
  for (const int member : bound.membersFor(step.batched)) {
    memberOf(target, member).buffer = memberOf(source, member).buffer;
  }
  return true;
}

}  // namespace

const Executor::Prepared& Executor::prepare(const Program& program, bool fused) {
  const std::uint64_t key = hashOf(program.nodes) ^ hashOf(program.statements);
  for (auto [entry, end] = prepared_.equal_range(key); entry != end; ++entry) {
    const Program& known = entry->second.program;
    if (entry->second.fused == fused && sameBytes(known.nodes, program.nodes) &&
        sameBytes(known.statements, program.statements)) {
      return entry->second;
    }
  }
  Prepared prepared{program, fused, makePlan(program, fused), {}};
  for (const Step& step : prepared.plan.steps) {
    Kernel& kernel = kernelFor(step.kernel);
    std::unique_ptr<Launcher>& launcher = launchers_[{&kernel, step.sites}];
    if (!launcher) launcher = std::make_unique<Launcher>(lattice_, kernel, step.sites);
    prepared.launchers.push_back(launcher.get());
  }
  return prepared_.emplace(key, std::move(prepared))->second;
}

void Executor::addTemporaries(const Plan& plan, BoundProgram& bound) const {
  if (std::ssize(bound.fields) > plan.firstTemporary) return;  // from an earlier run
  for (const Temporary& temporary : plan.temporaries) {
    const Selection held = selectionOf(temporary.sites);
    const Ref& field = bound.fields.emplace_back(
        temporary.batched ? newBatch(temporary.type, bound.batchSize, held)
                          : newField(temporary.type, held));
    for (int member = 0; member < (temporary.batched ? bound.batchSize : 1); ++member) {
      memberOf(field, member).lattice = {std::shared_ptr<Lattice>(), &lattice_};
    }
  }
}

bool Executor::fusionFits(const Plan& plan, const BoundProgram& bound) const {
  // Ranks must run the same kernels, so only what is equal on all of them counts. An eighth is left
  // for sums and messages.
  const std::size_t room =
      lattice_.distributed() ? options().poolBytes : lattice_.pool().capacity();
  if (room == 0) return true;
  for (const Step& step : plan.steps) {
    if (step.kernel.statements.size() == 1) continue;
    std::size_t bytes = 0;
    for (const FieldUse& use : step.fields) {
      if (use.inMemory()) bytes += storedBytes(memberOf(bound.fields[use.slot], 0));
    }
    if (bytes > room - room / 8) return false;
  }
  return true;
}

void Executor::declare(const BoundProgram& bound) {
  const Prepared& prepared = prepare(bound.program, true);
  for (Launcher* launcher : prepared.launchers) launcher->declare();
  for (const Ref& reduction : bound.reductions) {
    auto& term = static_cast<ReductionTerm&>(*reduction.get());
    term.result.assign(static_cast<std::size_t>(term.groups) * term.type.words() *
                           (term.batched ? bound.batchSize : 1),
                       1);
  }
}

void Executor::run(BoundProgram& bound, LaunchLog* log) {
  const Prepared& fused = prepare(bound.program, true);
  addTemporaries(fused.plan, bound);
  for (const Step& step : fused.plan.steps) checkParities(step, bound);

  Accumulators accumulators(lattice_, bound);
  const Prepared& prepared = fusionFits(fused.plan, bound) ? fused : prepare(bound.program, false);
  const std::vector<Step>& steps = prepared.plan.steps;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!shareInsteadOfCopying(steps[i], bound)) {
      prepared.launchers[i]->run(steps[i], bound, accumulators, log);
      if (stepListener) stepListener(lattice_, steps[i], bound);
    }
    for (const FieldUse& use : steps[i].fields) {
      if (use.lastUse && !bound.recorded) bound.fields[use.slot] = {};
    }
  }
  accumulators.deliver();
}

}  // namespace latjit::detail
