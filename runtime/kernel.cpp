#include "runtime/kernel.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/ranks.h>

#include <chrono>

#include "codegen/describe.h"
#include "codegen/fingerprint.h"
#include "codegen/generate.h"
#include "runtime/cache_miss.h"
#include "runtime/compilers/compile.h"
#include "runtime/settings.h"
#include "runtime/variants.h"

namespace latjit::detail {
namespace {

constexpr std::size_t kFormulaLength = 200;

void countCompilation(const cache::Binary& binary, const Target& target) {
  Statistics& totals = counters();
  ++(target.tuned() ? totals.variantsCompiled : totals.kernelsCompiled);
  totals.compileSeconds += binary.compileSeconds;
  totals.longestCompileSeconds = std::max(totals.longestCompileSeconds, binary.compileSeconds);
}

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
                             formula(this->program, kFormulaLength))) {}

const HaloPlan& Kernel::haloPlan() {
  if (!haloPlan_) haloPlan_ = planHalos(program);
  return *haloPlan_;
}

std::string Kernel::label() const {
  return fmt::format("kernel {} ({})", totals.id.substr(0, kShortIdDigits), totals.formula);
}

std::optional<Variant> Kernel::loadCached(const Target& target, Device& device) {
  const std::optional<cache::Binary> binary = kernelStore().load(totals.id, target.name());
  if (!binary) return std::nullopt;
  try {
    Variant variant{device.load(binary->code, label()), binary->flops};
    ++counters().cacheHits;
    return variant;
  } catch (const Error& error) {
    refusal_ = error.what();
    return std::nullopt;
  }
}

Variant Kernel::compileOrAwait(const Target& target, Device& device) {
  if (!refusal_.empty()) {
    cache::warnOnce(fmt::format("the cached {} does not load, so it is compiled again", label()));
  }
  const auto build = [&] {
    const cache::Binary binary = buildVariant(program, target);
    countCompilation(binary, target);
    return Variant{device.load(binary.code, label()), binary.flops};
  };
  if (Ranks::count() == 1) return build();
  const cache::Claim claim = kernelStore().claim(totals.id, target.name());
  if (std::optional<Variant> found = loadCached(target, device)) return std::move(*found);
  if (!Ranks::primary()) kernelStore().record(description, requestFor(target));
  return build();
}

void Kernel::declare(const Target& target) const {
  if (Ranks::primary()) kernelStore().record(description, requestFor(target));
}

const Variant* Kernel::findVariant(const Target& target, Device& device) {
  const std::string name = target.name();
  if (const auto known = variants_.find(name); known != variants_.end()) return &known->second;
  if (!target.tuned()) declare(target);
  refusal_.clear();
  std::optional<Variant> found = loadCached(target, device);
  if (!found && obstacleToCompiling(target).empty()) found = compileOrAwait(target, device);
  for (const Target& substitute : substitutesFor(target, askedCompiler().empty())) {
    if (!found) found = loadCached(substitute, device);
  }
  return found ? &(variants_[name] = std::move(*found)) : nullptr;
}

const Variant& Kernel::variant(const Target& target, Device& device) {
  if (const Variant* const found = findVariant(target, device)) return *found;
  if (!refusal_.empty()) throw Error(refusal_);
  throw Error(fmt::format("{} is not in the cache {} for {}, and {}. {}", label(),
                          kernelStore().folder().root().string(), target.name(),
                          obstacleToCompiling(target),
                          arrangeRemedy(kernelStore(), description, target)));
}

Kernel& kernelFor(const Program& program) {
  static auto* const kernels = new std::map<std::string, Kernel>;
  const std::string description = describe(program);
  return kernels->try_emplace(description, program, description).first->second;
}

}  // namespace latjit::detail
