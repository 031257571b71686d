// Counts what runs. With -profile or LATJIT_PROFILE=FILE it also times every launch, and reports at
// exit.
#pragma once

#include <latjit/backend.h>

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <string>

#include "runtime/devices/device.h"

namespace latjit::detail {

struct KernelTotals {
  std::string id;
  std::string formula;
  bool wideWords;  // it works in double precision
  std::int64_t calls = 0;
  double seconds = 0;
  double bytes = 0;
  double flops = 0;
  double roofSeconds = 0;  // for its bytes at the copy rate
  double haloSites = 0;    // sent by this rank
  double haloWords = 0;
  double haloBytes = 0;
  std::map<std::string, std::int64_t> callSites{};
};

struct Profile {
  Statistics totals;
  std::list<KernelTotals> kernels;
  // Of the device last used; 0 if not measured.
  double copyRate = 0;
  std::array<double, 2> peakFlops{};  // in single and double
};

/// For the program's thread. What compilers count comes in with `statistics()`.
Statistics& counters();

/// These two are safe on any thread.
void countCompilation(double seconds, bool forTuner);
void countKernelOfAnotherRank();
/// Calls `wait`, and counts its time.
void waitForCompiler(const std::function<void()>& wait);

/// A new row of the profile, which lives until exit.
KernelTotals& addKernelTotals(std::string id, std::string formula, bool wideWords);

bool profiling();
/// Arranges for the reports that have been asked for; one that fails makes the exit status 1.
/// Throws if it is plain already that the file cannot be written. May be called again.
void reportProfileAtExit();

/// Runs `issue`; when profiling, waits for it and returns its seconds.
template <class Issue>
double profiled(Device& device, const Issue& issue) {
  if (profiling()) return device.time(issue);
  issue();
  return 0;
}

/// Adds one launch to the kernel's row and to the totals.
void countLaunch(KernelTotals& kernel, Backend backend, double seconds, double bytes, double flops);

/// While one exists, launches count for that call site, unless it is null, and not for their
/// caller.
class LaunchesFrom {
 public:
  explicit LaunchesFrom(const std::string* site) { current = site; }
  LaunchesFrom(const LaunchesFrom&) = delete;
  LaunchesFrom& operator=(const LaunchesFrom&) = delete;
  ~LaunchesFrom() { current = nullptr; }

  static inline const std::string* current = nullptr;
};

/// Gives the roofs a copy rate that was measured with more care than the profile's own.
void noteCopyRate(Backend backend, double rate);

/// Adds one message, which has `words` for each of its sites.
void countHalo(KernelTotals& kernel, double sites, int words, double bytes);

/// Whole or not at all, unless it is a link or a device such as /dev/stdout.
void writeProfile(const std::string& name);

std::string profileAsJson(const Profile& profile);
std::string profileAsTable(const Profile& profile);

}  // namespace latjit::detail
