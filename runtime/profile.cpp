#include "runtime/profile.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/options.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>

#include "runtime/background.h"
#include "runtime/call_site.h"
#include "runtime/machine.h"
#include "runtime/operations.h"
#include "runtime/probes.h"
#include "runtime/settings.h"

namespace latjit::detail {
namespace {

namespace fs = std::filesystem;

/// Never destroyed, since fields may outlive any static object.
Profile& profile() {
  static auto* const instance = new Profile;
  return *instance;
}

/// Empty if none is asked for.
const fs::path& profileFile() {
  static const auto* const file = [] {
    const std::string name = environmentText("LATJIT_PROFILE");
    return new fs::path(name.empty() ? fs::path() : fs::absolute(name));
  }();
  return *file;
}

const Profile& finishedProfile() {
  statistics();
  profile().kernels.sort([](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  return profile();
}

void report() {
  if (options().profile) std::fputs(profileAsTable(finishedProfile()).c_str(), stdout);
  try {
    if (!profileFile().empty()) writeProfile(profileFile());
  } catch (const Error& error) {
    fmt::print(stderr, "latjit: warning: {}\n", error.what());
  }
}

/// Measured once, on blocks that no cache holds.
double& copyRate(Backend backend) {
  static std::map<const Machine*, double> rates;
  const Machine& machine = machineOf(backend);
  const auto [entry, isNew] = rates.try_emplace(&machine);
  if (isNew)
    entry->second = measureCopyRate(backend, machine.device->info().gpu ? 1 << 28 : 1 << 27);
  return entry->second;
}

double peakFlops(Backend backend, bool wideWords) {
  static std::map<std::pair<Backend, bool>, double> rates;
  const auto [entry, isNew] = rates.try_emplace({backend, wideWords});
  if (isNew)
    entry->second = measurePeakFlops(backend, wideWords ? Word::F64 : Word::F32).value_or(0);
  return entry->second;
}

struct CompilerCounts {
  std::mutex mutex;
  Statistics counts;
} compilers;

}  // namespace

Statistics& counters() { return profile().totals; }

void countCompilation(double seconds, bool forTuner) {
  const std::lock_guard lock(compilers.mutex);
  Statistics& counts = compilers.counts;
  ++(forTuner ? counts.variantsCompiled : counts.kernelsCompiled);
  counts.compileSeconds += seconds;
  counts.longestCompileSeconds = std::max(counts.longestCompileSeconds, seconds);
}

void countKernelOfAnotherRank() {
  const std::lock_guard lock(compilers.mutex);
  ++compilers.counts.cacheHits;
}

void waitForCompiler(const std::function<void()>& wait) {
  const auto start = std::chrono::steady_clock::now();
  wait();
  counters().compileWaitSeconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

KernelTotals& addKernelTotals(std::string id, std::string formula, bool wideWords) {
  return profile().kernels.emplace_back(KernelTotals{std::move(id), std::move(formula), wideWords});
}

bool profiling() { return options().profile || !profileFile().empty(); }

void writeProfile(const std::string& name) {
  const fs::path file = name;
  std::error_code error;
  const fs::file_status status = fs::symlink_status(file, error);
  const bool direct = fs::exists(status) && !fs::is_regular_file(status);
  const fs::path partial = fmt::format("{}.{}.partial", file.string(), ::getpid());
  std::ofstream out(direct ? file : partial);
  out << profileAsJson(finishedProfile());
  out.close();
  error.clear();
  if (out && !direct) fs::rename(partial, file, error);
  if (out && !error) return;
  fs::remove(partial, error);
  throw Error(fmt::format("cannot write the profile to {}; check LATJIT_PROFILE or --save-profile",
                          file.string()));
}

void reportProfileAtExit() {
  static bool arranged = false;
  if (!arranged && profiling() && Ranks::primary()) arranged = std::atexit(report) == 0;
}

void noteCopyRate(Backend backend, double rate) {
  copyRate(backend) = std::max(copyRate(backend), rate);
}

void countHalo(KernelTotals& kernel, double sites, int words, double bytes) {
  ++counters().haloMessages;
  counters().haloBytes += bytes;
  kernel.haloSites += sites;
  kernel.haloWords += sites * words;
  kernel.haloBytes += bytes;
}

void countLaunch(KernelTotals& kernel, Backend backend, double seconds, double bytes,
                 double flops) {
  Statistics& totals = counters();
  ++totals.launches;
  totals.bytes += bytes;
  totals.flops += flops;
  if (!profiling()) return;
  ++kernel.calls;
  kernel.seconds += seconds;
  kernel.bytes += bytes;
  kernel.flops += flops;
  const double rate = profile().copyRate = copyRate(backend);
  const double peak = profile().peakFlops[kernel.wideWords ? 1 : 0] =
      peakFlops(backend, kernel.wideWords);
  kernel.roofSeconds += bytes / rate;
  countInOperation({seconds, bytes, flops, rate, peak});
  ++kernel.callSites[callSite()];
}

}  // namespace latjit::detail

double latjit::compileWaitSeconds() { return detail::counters().compileWaitSeconds; }

const latjit::Statistics& latjit::statistics() {
  if (detail::backgroundBusy()) detail::waitForCompiler(detail::awaitBackground);
  Statistics& totals = detail::counters();
  Statistics& counts = detail::compilers.counts;
  totals.kernelsCompiled = counts.kernelsCompiled;
  totals.variantsCompiled = counts.variantsCompiled;
  totals.compileSeconds = counts.compileSeconds;
  totals.longestCompileSeconds = counts.longestCompileSeconds;
  totals.cacheHits += std::exchange(counts.cacheHits, 0);
  return totals;
}
