// Starts the main part of a kernel in the way that its tuner chooses: which variant, and how the
// work is shared out.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "runtime/kernels/background.h"
#include "runtime/kernels/kernel.h"
#include "runtime/tuning/tuning_space.h"

namespace latjit::detail {

class Lattice;

/// Work that was given to a device, in a form that gives it again.
using WorkLog = std::vector<std::function<void()>>;

/// Launches it, and appends that to `log` if there is one.
void startKernel(const Code& code, std::span<const char> arguments, const LaunchShape& shape,
                 WorkLog* log);

class TunedLaunch {
 public:
  struct Subject {
    Target target;  // of the plain variant
    Frame frame;
    int groups;  // for one member
    double sharedBytes;
    double memberBytes;
    double memberFlops;
    bool manyMembers;
  };

  TunedLaunch(Lattice& lattice, Kernel& kernel, const Subject& subject);

  /// Returns the seconds if it was timed. Appends what it does to `log`, if there is one.
  double run(const char* arguments, int members, int workers, WorkLog* log);

  /// Whether what was logged may be repeated, which it may not if the next launch is to be timed or
  /// may have a better variant.
  bool mayRepeat() const { return !mayTime() && !awaited_; }
  void countRepeat(int members);

  double bytes(int members) const { return subject_.sharedBytes + members * subject_.memberBytes; }

 private:
  bool mayTime() const { return tuner_.wantsTime() && !backgroundBusy(); }
  Target targetFor(const cache::Parameters& parameters) const;
  void adopt(const cache::Parameters& parameters);
  /// Whether to time this launch. Trials wait while anything is being compiled, which would disturb
  /// them; and the variants that they need are compiled first.
  bool readyForTrial();
  /// For `count` members from `first` on.
  void start(const Code& variant, const Target& target, const char* arguments, int first, int count,
             int workers, WorkLog* log) const;

  Lattice& lattice_;
  Kernel& kernel_;
  Subject subject_;
  const Code& plain_;
  Tuner tuner_;
  Target tunedTarget_;
  const Code* tuned_ = nullptr;  // null if the tuner's choice cannot be had
  bool awaited_ = false;         // it is being compiled, and the plain variant serves meanwhile
  Frame frame_;
  LaunchShape shape_;
};

}  // namespace latjit::detail
