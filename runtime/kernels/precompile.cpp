#include "runtime/kernels/precompile.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "codegen/emit/generate.h"
#include "codegen/lowering/halo_plan.h"
#include "codegen/plan/describe.h"
#include "runtime/compilers/compile.h"
#include "runtime/kernels/kernel.h"
#include "runtime/kernels/variants.h"
#include "runtime/process/cores.h"
#include "runtime/tuning/tuning_space.h"

namespace latjit::detail {
namespace {

struct Job {
  std::string id;
  std::shared_ptr<const Program> program;
  Target target;
};

std::string unwritable() {
  return fmt::format("the cache {} cannot be written: make room, or set QDP_TEMP to a writable one",
                     kernelStore().folder().root().string());
}

std::string failureOf(const std::string& id, const std::string& reason) {
  return fmt::format("kernel {}: {}", id.substr(0, kShortIdDigits), reason);
}

/// Null if the description is absent, damaged, or in another build's language.
std::shared_ptr<const Program> recordedProgram(const std::string& id) {
  const std::optional<std::string> description = kernelStore().description(id);
  if (!description) return nullptr;
  try {
    return std::make_shared<const Program>(parseDescription(*description));
  } catch (const Error& error) {
    cache::warnOnce(failureOf(id, error.what()) + ", so it is left out");
    return nullptr;
  }
}

/// `whole`, the parts that stand for it on a split lattice, or both.
std::vector<Target> wantedParts(const Precompilation& order, const Target& whole,
                                const std::vector<Halo>& halos) {
  const bool gridKnown = std::ssize(order.grid) == whole.order.dimensions;
  std::vector<Target> parts;
  const auto add = [&](Part part, int phase) {
    parts.push_back(whole);
    parts.back().part = part;
    parts.back().phase = phase;
  };
  std::set<int> phases;
  for (const Halo& halo : halos) {
    if (halo.slots != 0 && (!gridKnown || order.grid.at(halo.direction) > 1))
      phases.insert(halo.phase);
  }
  for (const int phase : phases) add(Part::Faces, phase);
  const bool crosses = !parts.empty();
  if (crosses) add(Part::Interior, 0);
  if (crosses) add(Part::Boundary, 0);
  if (!crosses || !gridKnown) add(Part::Whole, 0);
  return parts;
}

std::vector<Target> wantedTargets(const Precompilation& order, const std::string& id,
                                  const Program& program) {
  std::vector<Halo> halos;
  if (order.haloParts && walkNeeds(program).shifts) halos = planHalos(program).halos;
  std::vector<Target> targets;
  std::set<std::string> names;
  for (const std::string& processor : order.processors) {
    const Compiler compiler = isGpu(processor) ? order.gpuCompiler : Compiler::HostLlvm;
    for (const SiteOrder& sites : wantedOrders(kernelStore().requests(id), processor, order.box)) {
      const Target whole{compiler, processor, sites};
      if (!names.insert(whole.name()).second) continue;
      for (const Target& target : wantedParts(order, whole, halos)) {
        targets.push_back(target);
        if (!order.tuningVariants || target.part == Part::Faces) continue;
        const WalkNeeds needs = walkNeeds(program);
        const KernelTraits traits{needs, Signature(program).fields,
                                  target.gpu() ? generate(program, target).flops : 0,
                                  needs.batched && target.gpu()};
        std::ranges::copy(tuningVariants(target, traits), std::back_inserter(targets));
      }
    }
  }
  return targets;
}

std::vector<Job> missingVariants(const Precompilation& order, PrecompileResult& result) {
  const cache::KernelStore& store = kernelStore();
  std::vector<Job> jobs;
  for (const std::string& id : store.ids()) {
    if (store.hasDamagedDescription(id)) {
      result.failures.push_back(
          failureOf(id, "its description is damaged; run the job again to record it anew"));
      continue;
    }
    const std::shared_ptr<const Program> program = recordedProgram(id);
    if (!program) continue;
    ++result.kernels;
    for (const Target& target : wantedTargets(order, id, *program)) {
      if (store.load(id, target.name()) && store.source(id, target.name())) {
        ++result.present;
      } else if (compilerKnows(target)) {
        jobs.push_back({id, program, target});
      }
    }
  }
  return jobs;
}

}  // namespace

PrecompileResult precompile(const Precompilation& order,
                            const std::function<void(const std::string&)>& progress) {
  PrecompileResult result;
  const std::vector<Job> jobs = missingVariants(order, result);
  for (const Job& job : jobs) compilerVersion(job.target.compiler);

  std::atomic<std::size_t> next = 0;
  std::mutex reporting;
  const auto work = [&] {
    useAllowedCores();
    for (std::size_t i = next++; i < jobs.size(); i = next++) {
      const auto& [id, program, target] = jobs[i];
      bool stored = true;
      try {
        const double seconds = buildVariant(*program, target, &stored).compileSeconds;
        if (!stored) next = jobs.size();
        if (!stored) throw Error(unwritable());
        const std::lock_guard lock(reporting);
        progress(fmt::format("[{}/{}] {} {} {:.2f} s", ++result.compiled, jobs.size(),
                             id.substr(0, kShortIdDigits), target.name(), seconds));
      } catch (const std::exception& error) {
        const std::lock_guard lock(reporting);
        if (target.tuned() && stored) {
          warnOfFailedVariant(id, target, error.what());
        } else {
          result.failures.push_back(failureOf(id, target.name() + ": " + error.what()));
        }
      }
    }
  };
  std::vector<std::jthread> threads(std::min<std::size_t>(order.threads, jobs.size()));
  for (std::jthread& thread : threads) thread = std::jthread(work);
  threads.clear();
  return result;
}

void adoptKernels(const cache::KernelStore& other) {
  for (const std::string& id : other.ids()) {
    const std::optional<std::string> description = other.description(id);
    for (const std::string& request : other.requests(id)) {
      if (description && !kernelStore().record(*description, request)) throw Error(unwritable());
    }
  }
}

}  // namespace latjit::detail
