#include "runtime/profile/profile.h"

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
#include <utility>

#include "runtime/graph/waiting.h"
#include "runtime/kernels/background.h"
#include "runtime/machine.h"
#include "runtime/process/settings.h"
#include "runtime/profile/call_site.h"
#include "runtime/profile/operations.h"
#include "runtime/profile/probes.h"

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

[[noreturn]] void refuseProfile(const fs::path& file) {
  throw Error(fmt::format("cannot write the profile to {}; check LATJIT_PROFILE or --save-profile",
                          file.string()));
}

/// A link or a device is written in place, and anything else under another name first.
fs::path firstNameOf(const fs::path& file) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(file, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) return file;
  return fmt::format("{}.{}.partial", file.string(), ::getpid());
}

void checkProfileFile(const fs::path& file) {
  std::error_code ignored;
  const bool inPlace = firstNameOf(file) == file && fs::exists(file, ignored);
  const fs::path needed = inPlace ? file : file.parent_path() / "";
  if (fs::is_directory(file, ignored) || ::access(needed.c_str(), W_OK) != 0) refuseProfile(file);
}

/// The C library lets an exit handler call `exit`: the other handlers still run.
void report(int status, void* /*unused*/) try {
  if (!profileFile().empty()) writeProfile(profileFile());
  if (!options().profile) return;
  if (std::fputs(profileAsTable(finishedProfile()).c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw Error("cannot write the profile to the standard output");
} catch (const Error& error) {
  fmt::print(stderr, "latjit: {}\n", error.what());
  if (status == 0) std::exit(EXIT_FAILURE);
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
  const fs::path first = firstNameOf(file);
  std::ofstream out(first);
  out << profileAsJson(finishedProfile());
  out.close();
  std::error_code error;
  if (out && first != file) fs::rename(first, file, error);
  if (out && !error) return;
  if (first != file) fs::remove(first, error);
  refuseProfile(file);
}

void reportProfileAtExit() {
  static bool arranged = false;
  if (arranged || !profiling() || !Ranks::primary()) return;
  if (!profileFile().empty()) checkProfileFile(profileFile());
  arranged = ::on_exit(report, nullptr) == 0;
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
  ++kernel.callSites[LaunchesFrom::current != nullptr ? *LaunchesFrom::current : callSite()];
}

}  // namespace latjit::detail

double latjit::compileWaitSeconds() { return detail::counters().compileWaitSeconds; }

const latjit::Statistics& latjit::statistics() {
  detail::finishWaiting();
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
