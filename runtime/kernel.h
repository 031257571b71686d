// A kernel and its loaded variants: from memory, else from the disk cache, else compiled in
// the background.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "cache/kernel_store.h"
#include "codegen/arguments.h"
#include "codegen/site_walk.h"
#include "codegen/trace.h"
#include "runtime/devices/patient_device.h"
#include "runtime/profile.h"

namespace latjit::detail {

/// How much of its id names a kernel in messages.
inline constexpr std::size_t kShortIdDigits = 12;

class Kernel {
 public:
  Kernel(Program program, std::string description);

  /// Throws if it is neither cached nor can be compiled. Does not wait for the compiler.
  const Code& variant(const Target& target, PatientDevice& device);
  /// Null in that case.
  const Code* findVariant(const Target& target, PatientDevice& device);

  /// Records its description, so that `latjit cache compile` builds it.
  void declare(const Target& target) const;

  const HaloPlan& haloPlan();
  const SiteWork& work();
  int argumentBytes(Part part) const;

  const Program program;
  const std::string description;
  const Signature signature;
  const ArgumentLayout arguments;
  const WalkNeeds needs;
  KernelTotals& totals;

 private:
  std::string label() const;
  /// A binary that the device will not load counts as absent, and leaves the reason in `refusal_`.
  std::unique_ptr<Code> loadCached(const Target& target, PatientDevice& device);
  /// Among several ranks, takes the binary of one that was already compiling it.
  std::unique_ptr<Code> startCompiling(const Target& target, PatientDevice& device);

  std::map<std::string, std::unique_ptr<Code>> variants_;
  std::optional<HaloPlan> haloPlan_;
  std::optional<SiteWork> work_;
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
