#include "runtime/profile.h"

#include <fmt/format.h>
#include <latjit/options.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "runtime/call_site.h"
#include "runtime/machine.h"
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

/// Whole or not at all, unless it is a link or a device such as /dev/stdout.
void writeProfile(const fs::path& file) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(file, error);
  const bool direct = fs::exists(status) && !fs::is_regular_file(status);
  const fs::path partial = fmt::format("{}.{}.partial", file.string(), ::getpid());
  std::ofstream out(direct ? file : partial);
  out << profileAsJson(profile());
  out.close();
  error.clear();
  if (out && !direct) fs::rename(partial, file, error);
  if (out && !error) return;
  fs::remove(partial, error);
  fmt::print(stderr, "latjit: warning: cannot write the profile to {}; check LATJIT_PROFILE\n",
             file.string());
}

void report() {
  profile().kernels.sort([](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  if (options().profile) std::fputs(profileAsTable(profile()).c_str(), stdout);
  if (!profileFile().empty()) writeProfile(profileFile());
}

/// Measured once, on blocks that no cache holds.
double copyRate(Backend backend) {
  static std::map<const Machine*, double> rates;
  const Machine& machine = machineOf(backend);
  const auto [entry, isNew] = rates.try_emplace(&machine);
  if (isNew)
    entry->second = measureCopyRate(backend, machine.device->info().gpu ? 1 << 28 : 1 << 27);
  return entry->second;
}

}  // namespace

Statistics& counters() { return profile().totals; }

KernelTotals& addKernelTotals(std::string id, std::string formula) {
  return profile().kernels.emplace_back(KernelTotals{std::move(id), std::move(formula)});
}

bool profiling() { return options().profile || !profileFile().empty(); }

void reportProfileAtExit() {
  static bool arranged = false;
  if (!arranged && profiling() && Ranks::primary()) arranged = std::atexit(report) == 0;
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
  kernel.roofSeconds += bytes / copyRate(backend);
  ++kernel.callSites[callSite()];
}

}  // namespace latjit::detail

const latjit::Statistics& latjit::statistics() { return detail::counters(); }
