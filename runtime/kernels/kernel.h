// A kernel and its loaded variants: from memory, else from the disk cache, else compiled in
// the background.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cache/kernel_store.h"
#include "codegen/lowering/arguments.h"
#include "codegen/lowering/site_walk.h"
#include "codegen/lowering/trace.h"
#include "runtime/devices/patient_device.h"
#include "runtime/kernels/background.h"
#include "runtime/profile/profile.h"

namespace latjit::detail {

/// How much of its id names a kernel in messages.
inline constexpr std::size_t kShortIdDigits = 12;

class Kernel {
 public:
  Kernel(Program program, std::string description);

  /// Throws if it is neither cached nor can be compiled. Does not wait for the compiler.
  const Code& variant(const Target& target, PatientDevice& device);
  /// Null in that case. A tuning variant may fail to compile or load, so no launch is left waiting
  /// for one: it is null while it `isCompiling`, and for good if it has failed.
  const Code* findVariant(const Target& target, PatientDevice& device, Urgency urgency);
  bool isCompiling(const Target& target) const { return compiling_.contains(target.name()); }

  /// Whether the cache holds it, whole or for split lattices, or else it can be compiled.
  bool canBeHad(const Target& target) const;
  /// Warns that statements ran one by one for want of it.
  void warnOfDetour(const Target& target) const;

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
  /// Why it cannot be had, and what to do.
  std::string absence(const Target& target) const;
  /// A binary that the device will not load counts as absent, and leaves the reason in `refusal_`.
  std::unique_ptr<Code> loadCached(const Target& target, PatientDevice& device);
  /// Among several ranks, takes the binary of one that was already compiling it.
  std::shared_future<std::string> startCompiling(const Target& target, Urgency urgency);
  /// Of a tuning variant that `isCompiling`.
  const Code* collect(const Target& target, PatientDevice& device);

  std::map<std::string, std::unique_ptr<Code>> variants_;
  std::map<std::string, std::shared_future<std::string>> compiling_;  // tuning variants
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

/// Warns that a tuning variant is left out.
void warnOfFailedVariant(const std::string& id, const Target& target, std::string_view reason);

/// Generates and compiles a variant, and tries to store it. Safe on several threads.
cache::Binary buildVariant(const Program& program, const Target& target, bool* stored = nullptr);

}  // namespace latjit::detail
