#include "runtime/kernels/kernel.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <chrono>

#include "codegen/emit/generate.h"
#include "codegen/fingerprint.h"
#include "codegen/lowering/halo_plan.h"
#include "codegen/plan/describe.h"
#include "runtime/compilers/compile.h"
#include "runtime/kernels/cache_miss.h"
#include "runtime/kernels/variants.h"
#include "runtime/process/settings.h"

namespace latjit::detail {
namespace {

constexpr std::size_t kFormulaLength = 200;

}  // namespace

std::string obstacleToCompiling(const Target& target) {
  if (!mayCompile()) return "LATJIT_JIT is off";
  try {
    compilerVersion(target.compiler);
    return {};
  } catch (const Error& error) {
    return fmt::format("there is no compiler here ({})", error.what());
  }
}

const cache::KernelStore& kernelStore() {
  static const auto* const store = new cache::KernelStore(
      cache::folderFromEnvironment("QDP_TEMP", cache::Holding::Code), generatorFingerprint());
  return *store;
}

void warnOfFailedVariant(const std::string& id, const Target& target, std::string_view reason) {
  cache::warnOnce(fmt::format("kernel {} goes without its tuning variant {}: {}",
                              id.substr(0, kShortIdDigits), target.name(),
                              reason.substr(0, reason.find('\n'))));
}

cache::Binary buildVariant(const Program& program, const Target& target, bool* stored) {
  const auto start = std::chrono::steady_clock::now();
  const Source source = generate(program, target);
  cache::Binary binary{compile(source.text, target), compilerVersion(target.compiler),
                       source.flops};
  binary.compileSeconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const bool written =
      kernelStore().store(cache::KernelStore::idOf(describe(program)), target.name(), binary,
                          source.text, target.compiler == Compiler::Nvrtc ? "cu" : "ll");
  if (stored != nullptr) *stored = written;
  return binary;
}

Kernel::Kernel(Program program, std::string description)
    : program(std::move(program)),
      description(std::move(description)),
      signature(this->program),
      arguments(signature),
      needs(walkNeeds(this->program)),
      totals(addKernelTotals(cache::KernelStore::idOf(this->description),
                             formula(this->program, kFormulaLength), needs.wideWords)) {}

const HaloPlan& Kernel::haloPlan() {
  if (!haloPlan_) haloPlan_ = planHalos(program);
  return *haloPlan_;
}

const SiteWork& Kernel::work() {
  if (!work_) work_ = siteWork(program);
  return *work_;
}

int Kernel::argumentBytes(Part part) const {
  return part == Part::Whole ? arguments.bytes : arguments.halo(signature.shifts);
}

std::string Kernel::label() const {
  return fmt::format("kernel {} ({})", totals.id.substr(0, kShortIdDigits), totals.formula);
}

std::unique_ptr<Code> Kernel::loadCached(const Target& target, PatientDevice& device) {
  const std::optional<cache::Binary> binary = kernelStore().load(totals.id, target.name());
  if (!binary) return nullptr;
  try {
    auto code = device.loadInOrder(binary->code, label(), argumentBytes(target.part));
    ++counters().cacheHits;
    return code;
  } catch (const Error& error) {
    refusal_ = error.what();
    return nullptr;
  }
}

std::shared_future<std::string> Kernel::startCompiling(const Target& target, Urgency urgency) {
  if (!refusal_.empty()) {
    cache::warnOnce(fmt::format("the cached {} does not load, so it is compiled again", label()));
  }
  const auto build = [program = program, description = description, id = totals.id, target,
                      shares = Ranks::count() > 1 && refusal_.empty(),
                      records = !Ranks::primary()] {
    const auto compileHere = [&] {
      if (records) kernelStore().record(description, requestFor(target));
      const cache::Binary binary = buildVariant(program, target);
      countCompilation(binary.compileSeconds, target.tuned());
      return binary.code;
    };
    if (!shares) return compileHere();
    const cache::Claim claim = kernelStore().claim(id, target.name());
    const std::optional<cache::Binary> found = kernelStore().load(id, target.name());
    if (found) countKernelOfAnotherRank();
    return found ? found->code : compileHere();
  };
  auto binary = runInBackground(urgency, build);
  if (profiling()) waitForCompiler([&] { binary.wait(); });  // or it would count as kernel time
  return binary;
}

const Code* Kernel::collect(const Target& target, PatientDevice& device) {
  const std::string name = target.name();
  const std::shared_future<std::string> binary = compiling_.at(name);
  if (binary.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return nullptr;
  compiling_.erase(name);
  std::unique_ptr<Code>& code = variants_[name];
  try {
    code = device.loadInOrder(binary.get(), label(), argumentBytes(target.part));
  } catch (const std::exception& error) {
    warnOfFailedVariant(totals.id, target, error.what());
  }
  return code.get();
}

void Kernel::declare(const Target& target) const {
  if (Ranks::primary()) kernelStore().record(description, requestFor(target));
}

const Code* Kernel::findVariant(const Target& target, PatientDevice& device, Urgency urgency) {
  const std::string name = target.name();
  if (const auto known = variants_.find(name); known != variants_.end()) return known->second.get();
  if (compiling_.contains(name)) return collect(target, device);
  if (!target.tuned()) declare(target);
  refusal_.clear();
  std::unique_ptr<Code> found = loadCached(target, device);
  if (!found && obstacleToCompiling(target).empty() && compilerKnows(target)) {
    const std::shared_future<std::string> binary = startCompiling(target, urgency);
    if (target.tuned()) {
      compiling_[name] = binary;
      return collect(target, device);
    }
    found = device.loadInOrder(binary, label(), argumentBytes(target.part));
  }
  for (const Target& substitute : substitutesFor(target, askedCompiler().empty())) {
    if (!found) found = loadCached(substitute, device);
  }
  return found ? (variants_[name] = std::move(found)).get() : nullptr;
}

const Code& Kernel::variant(const Target& target, PatientDevice& device) {
  if (const Code* const found = findVariant(target, device, Urgency::Needed)) return *found;
  if (!refusal_.empty()) throw Error(refusal_);
  throw Error(absence(target));
}

std::string Kernel::absence(const Target& target) const {
  return fmt::format("{} is not in the cache {} for {}, and {}. {}", label(),
                     kernelStore().folder().root().string(), target.name(),
                     obstacleToCompiling(target),
                     arrangeRemedy(kernelStore(), description, target));
}

bool Kernel::canBeHad(const Target& target) const {
  const auto isAtHand = [&](Target some) {
    return std::ranges::any_of(std::array{Part::Whole, Part::Boundary}, [&](Part part) {
      some.part = part;
      return variants_.contains(some.name()) || kernelStore().load(totals.id, some.name());
    });
  };
  return isAtHand(target) ||
         std::ranges::any_of(substitutesFor(target, askedCompiler().empty()), isAtHand) ||
         obstacleToCompiling(target).empty();
}

void Kernel::warnOfDetour(const Target& target) const {
  cache::warnOnce("some statements run one by one, which is slower: " + absence(target));
}

Kernel& kernelFor(const Program& program) {
  static auto* const kernels = new std::map<std::string, Kernel>;
  const std::string description = describe(program);
  return kernels->try_emplace(description, program, description).first->second;
}

}  // namespace latjit::detail
