#include "runtime/launch/executor.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/options.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "codegen/plan/describe.h"
#include "runtime/graph/selections.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/step_listener.h"
#include "runtime/memory/field_memory.h"
#include "runtime/profile/profile.h"

namespace latjit::detail {
namespace {

/// Beyond this, which is about 100 MB, all plans are forgotten and made again when they are needed.
constexpr std::size_t kMostPreparedNodes = 1 << 21;

template <class T>
bool sameBytes(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

template <class T>
std::uint64_t hashOf(const std::vector<T>& items) {
  return XXH3_64bits(items.data(), items.size() * sizeof(T));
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

/// Runs `work`. An error says which statements it comes from, if the program has gone on from them.
template <class Work>
decltype(auto) onBehalfOf(const Program& statements, const BoundProgram& bound, const Work& work) {
  constexpr std::size_t kMostCharacters = 300;
  try {
    return work();
  } catch (const Error& error) {
    if (!bound.waited) throw;
    // The cause comes last, since it may end with a command to copy.
    throw Error(fmt::format(
        "the statement {} failed after it had waited (LATJIT_DEFER=off runs it at once): {}",
        formula(statements, kMostCharacters), error.what()));
  }
}

/// That of the last statement whose result the step stores, or else the next step that has one.
const std::string* callSiteOf(std::span<const Step> steps, const BoundProgram& bound) {
  for (const Step& step : steps) {
    for (auto i = std::ssize(bound.callSites) - 1; i >= 0; --i) {
      const Statement& statement = bound.program.statements[i];
      const auto stores = [&](const FieldUse& use) {
        return use.slot == statement.target && use.written != 0;
      };
      if (statement.action == Action::Assign
              ? std::ranges::any_of(step.fields, stores)
              : std::ranges::count(step.reductions, statement.target) != 0)
        return bound.callSites[i];
    }
  }
  return bound.callSites.back();
}

}  // namespace

std::uint64_t keyOf(const Program& program) {
  return hashOf(program.nodes) ^ hashOf(program.statements);
}

PreparedPlan Executor::preparePlan(const Program& program, bool fused) {
  PreparedPlan prepared{makePlan(program, fused)};
  prepared.lastSteps.resize(prepared.plan.firstTemporary + prepared.plan.temporaries.size(),
                            kAbsent);
  for (const Step& step : prepared.plan.steps) {
    for (const FieldUse& use : step.fields)
      prepared.lastSteps[use.slot] = static_cast<int>(prepared.launchers.size());
    Kernel& kernel = kernelFor(step.kernel);
    std::unique_ptr<Launcher>& launcher = launchers_[{&kernel, step.sites}];
    if (!launcher) launcher = std::make_unique<Launcher>(lattice_, kernel, step.sites);
    prepared.launchers.push_back(launcher.get());
  }
  return prepared;
}

std::shared_ptr<PreparedProgram> Executor::prepare(const Program& program) {
  const std::uint64_t key = keyOf(program);
  for (auto [entry, end] = prepared_.equal_range(key); entry != end; ++entry) {
    const Program& known = entry->second->program;
    if (sameBytes(known.nodes, program.nodes) && sameBytes(known.statements, program.statements))
      return entry->second;
  }
  if (preparedNodes_ > kMostPreparedNodes) {
    prepared_.clear();
    preparedNodes_ = 0;
  }
  preparedNodes_ += program.nodes.size();
  PreparedProgram prepared{program, preparePlan(program, true)};
  return prepared_.emplace(key, std::make_shared<PreparedProgram>(std::move(prepared)))->second;
}

PreparedProgram& Executor::prepare(BoundProgram& bound) {
  if (!bound.prepared)
    bound.prepared = onBehalfOf(bound.program, bound, [&] { return prepare(bound.program); });
  return *bound.prepared;
}

Kernel* Executor::missingKernel(BoundProgram& bound) {
  PreparedProgram& prepared = prepare(bound);
  if (prepared.missingKernel) return *prepared.missingKernel;
  Kernel* missing = nullptr;
  for (std::size_t i = 0; i < prepared.fused.launchers.size(); ++i) {
    Launcher& launcher = *prepared.fused.launchers[i];
    if (prepared.fused.plan.steps[i].plainCopy || launcher.kernel().canBeHad(lattice_.target()))
      continue;
    launcher.declare();
    missing = &launcher.kernel();
  }
  return prepared.missingKernel.emplace(missing);
}

void Executor::addTemporaries(const Plan& plan, BoundProgram& bound) const {
  if (std::exchange(bound.plan, &plan) == &plan) return;  // from an earlier run
  bound.fields.resize(plan.firstTemporary);
  for (const Temporary& temporary : plan.temporaries) {
    const Selection held = selectionOf(paritiesOf(temporary.sites));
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
  if (room == 0 || room == SIZE_MAX || bound.program.statements.size() == 1) return true;
  for (const Step& step : plan.steps) {
    std::size_t bytes = 0;
    for (const FieldUse& use : step.fields) {
      if (!use.inMemory()) continue;
      if (use.slot < plan.firstTemporary) {
        bytes += storedBytes(memberOf(bound.fields[use.slot], 0));
        continue;
      }
      const Temporary& temporary = plan.temporaries[use.slot - plan.firstTemporary];
      const bool twice = lattice_.map.order().evenOdd && temporary.sites == Sites::All;
      bytes += lattice_.map.parityBytes(temporary.type) * (twice ? 2 : 1);
    }
    if (bytes > room - room / 8) return false;
  }
  return true;
}

void Executor::declareKernels(const Program& program) {
  const std::shared_ptr<const PreparedProgram> prepared = prepare(program);
  for (Launcher* launcher : prepared->fused.launchers) launcher->declare();
}

void Executor::declare(const BoundProgram& bound) {
  declareKernels(bound.program);
  for (const Ref& reduction : bound.reductions) {
    auto& term = static_cast<ReductionTerm&>(*reduction.get());
    term.result.assign(static_cast<std::size_t>(term.groups) * term.type.words() *
                           (term.batched ? bound.batchSize : 1),
                       1);
  }
}

void Executor::run(BoundProgram& bound, LaunchLog* log) {
  PreparedProgram& program = prepare(bound);
  const bool fits = fusionFits(program.fused.plan, bound);
  if (!fits && !program.apart) {
    program.apart =
        onBehalfOf(bound.program, bound, [&] { return preparePlan(bound.program, false); });
  }
  const PreparedPlan& prepared = fits ? program.fused : program.apart.value();
  addTemporaries(prepared.plan, bound);
  for (const Step& step : prepared.plan.steps) checkParities(step, bound);
  for (std::size_t slot = 0; slot < bound.dead.size() && !bound.recorded; ++slot) {
    if (bound.dead[slot] && prepared.lastSteps[slot] == kAbsent) releaseMemory(bound.fields[slot]);
  }
  runSteps(prepared, bound, log);
}

void Executor::runSteps(const PreparedPlan& prepared, BoundProgram& bound, LaunchLog* log) {
  Accumulators accumulators(lattice_, bound);
  const std::span steps(prepared.plan.steps);
  std::optional<PatientDevice::Rows> rows;
  if (steps.size() >= kLeastBundledLaunches && !bound.recorded && lattice_.split == Extents{})
    rows.emplace(lattice_.device());
  for (int i = 0; i < std::ssize(steps); ++i) {
    if (!shareInsteadOfCopying(steps[i], bound)) {
      const LaunchesFrom site(bound.callSites.empty() ? nullptr
                                                      : callSiteOf(steps.subspan(i), bound));
      onBehalfOf(steps[i].kernel, bound,
                 [&] { prepared.launchers[i]->run(steps[i], bound, accumulators, log); });
      if (stepListener) stepListener(lattice_, steps[i], bound);
    }
    if (bound.recorded) continue;
    for (const FieldUse& use : steps[i].fields) {
      const bool dead = use.slot >= std::ssize(bound.dead) || bound.dead[use.slot];
      if (dead && (use.lastUse || prepared.lastSteps[use.slot] == i))
        releaseMemory(bound.fields[use.slot]);
    }
  }
  accumulators.deliver(log);
}

}  // namespace latjit::detail
