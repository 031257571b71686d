#include "runtime/profile.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <list>
#include <nlohmann/json.hpp>

#include "runtime/settings.h"

namespace latjit::detail {
namespace {

namespace fs = std::filesystem;

struct Profile {
  Statistics totals;
  std::list<KernelTotals> kernels;
  fs::path file;
};

/// Never destroyed, since fields may outlive any static object.
Profile& profile() {
  static auto* const instance = new Profile;
  return *instance;
}

nlohmann::ordered_json toJson(const Profile& run) {
  const Statistics& totals = run.totals;
  nlohmann::ordered_json json{{"kernels_compiled", totals.kernelsCompiled},
                              {"tuning_variants_compiled", totals.variantsCompiled},
                              {"compile_seconds", totals.compileSeconds},
                              {"longest_compile_seconds", totals.longestCompileSeconds},
                              {"cache_hits", totals.cacheHits},
                              {"launches", totals.launches},
                              {"spills", totals.spills},
                              {"spilled_bytes", totals.spilledBytes},
                              {"restored_bytes", totals.restoredBytes},
                              {"transfer_seconds", totals.transferSeconds},
                              {"pool_high_water_bytes", totals.poolHighWater},
                              {"kernels", nlohmann::json::array()}};
  for (const KernelTotals& kernel : run.kernels) {
    json["kernels"].push_back({{"id", kernel.id},
                               {"formula", kernel.formula},
                               {"calls", kernel.calls},
                               {"seconds", kernel.seconds},
                               {"bytes", kernel.bytes},
                               {"flops", kernel.flops}});
  }
  return json;
}

void writeProfile() {
  Profile& run = profile();
  run.kernels.sort([](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  std::error_code error;
  const bool special =
      fs::exists(run.file, error) && !fs::is_regular_file(fs::symlink_status(run.file));
  const fs::path partial =
      special ? run.file : fs::path(fmt::format("{}.{}.partial", run.file.string(), ::getpid()));
  std::ofstream out(partial);
  out << toJson(run).dump(1) << '\n';
  out.close();
  if (out && !special) fs::rename(partial, run.file, error);
  if (out && !error) return;
  if (!special) fs::remove(partial, error);
  fmt::print(stderr, "latjit: warning: cannot write the profile to {}; check LATJIT_PROFILE\n",
             run.file.string());
}

}  // namespace

Statistics& counters() { return profile().totals; }

KernelTotals& addKernelTotals(std::string id, std::string formula) {
  return profile().kernels.emplace_back(KernelTotals{std::move(id), std::move(formula)});
}

bool profiling() {
  static const bool asked = [] {
    const std::string file = environmentText("LATJIT_PROFILE");
    if (file.empty()) return false;
    profile().file = fs::absolute(file);
    return std::atexit(writeProfile) == 0;
  }();
  return asked;
}

}  // namespace latjit::detail

const latjit::Statistics& latjit::statistics() { return detail::counters(); }
