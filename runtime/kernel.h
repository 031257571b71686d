// A kernel and its loaded variants: from memory, else from the disk cache, else compiled.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "cache/kernel_store.h"
#include "codegen/arguments.h"
#include "codegen/site_walk.h"
#include "runtime/devices/device.h"
#include "runtime/profile.h"

namespace latjit::detail {

/// How much of its id names a kernel in messages.
inline constexpr std::size_t kShortIdDigits = 12;

struct Variant {
  std::unique_ptr<Code> code;
  std::int64_t flops;  // for each site
};

class Kernel {
 public:
  Kernel(Program program, std::string description);

  /// Throws if it is neither cached nor can be compiled.
  const Variant& variant(const Target& target, Device& device);
  /// Null in that case.
  const Variant* findVariant(const Target& target, Device& device);

  /// Records its description, so that `latjit cache compile` builds it.
  void declare(const Target& target) const;

  const HaloPlan& haloPlan();

  const Program program;
  const std::string description;
  const Signature signature;
  const ArgumentLayout arguments;
  const WalkNeeds needs;
  KernelTotals& totals;

 private:
  std::string label() const;
  /// A binary that the device will not load counts as absent, and leaves the reason in `refusal_`.
  std::optional<Variant> loadCached(const Target& target, Device& device);
  /// Among several ranks, takes the binary of one that was already compiling it.
  Variant compileOrAwait(const Target& target, Device& device);

  std::map<std::string, Variant> variants_;
  std::optional<HaloPlan> haloPlan_;
  std::string refusal_;
};

/// The one object for these bytes, which lives until exit.
Kernel& kernelFor(const Program& program);

/// The cache in QDP_TEMP. Throws if strangers could change it.
const cache::KernelStore& kernelStore();

/// Why nothing can be compiled, or "" if it can.
std::string obstacleToCompiling(const Target& target);

/// Generates and compiles a variant, and tries to store it. Safe on several threads.
cache::Binary buildVariant(const Program& program, const Target& target, bool* stored = nullptr);

}  // namespace latjit::detail
