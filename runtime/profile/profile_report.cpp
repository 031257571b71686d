// The profile as JSON and as a table.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/profile/operations.h"
#include "runtime/profile/profile.h"

namespace latjit::detail {
namespace {

constexpr int kFormulaColumns = 100;

double roofOf(const KernelTotals& kernel) {
  return kernel.seconds > 0 ? kernel.roofSeconds / kernel.seconds : 0;
}

double roofOf(const OperationTotals& operation) {
  return operation.seconds > 0 ? operation.leastSeconds / operation.seconds : 0;
}

/// The longest first.
std::vector<std::pair<std::string, OperationTotals>> operationsByTime() {
  std::vector<std::pair<std::string, OperationTotals>> rows(operationTotals().begin(),
                                                            operationTotals().end());
  std::ranges::sort(rows, std::greater{}, [](const auto& row) { return row.second.seconds; });
  return rows;
}

double faceSiteWords(const KernelTotals& kernel) {
  return kernel.haloSites > 0 ? kernel.haloWords / kernel.haloSites : 0;
}

const std::string& busiestCallSite(const KernelTotals& kernel) {
  return std::ranges::max_element(kernel.callSites, {}, [](auto& site) { return site.second; })
      ->first;
}

std::string amount(double bytes) { return formatBytes(static_cast<std::size_t>(bytes)); }

}  // namespace

std::string profileAsJson(const Profile& profile) {
  const Statistics& totals = profile.totals;
  nlohmann::ordered_json json{{"kernels_compiled", totals.kernelsCompiled},
                              {"compile_seconds", totals.compileSeconds},
                              {"compile_wait_seconds", totals.compileWaitSeconds},
                              {"longest_compile_seconds", totals.longestCompileSeconds},
                              {"cache_hits", totals.cacheHits},
                              {"launches", totals.launches},
                              {"tuning_trials", totals.tuningTrials},
                              {"tuning_seconds", totals.tuningSeconds},
                              {"tuning_variants_compiled", totals.variantsCompiled},
                              {"halo_messages", totals.haloMessages},
                              {"halo_bytes", totals.haloBytes},
                              {"spills", totals.spills},
                              {"spilled_bytes", totals.spilledBytes},
                              {"restored_bytes", totals.restoredBytes},
                              {"transfer_seconds", totals.transferSeconds},
                              {"elem_copies", totals.elemCopies},
                              {"elem_bytes", totals.elemBytes},
                              {"elem_seconds", totals.elemSeconds},
                              {"working_set_bytes", totals.workingSet},
                              {"pool_high_water_bytes", totals.poolHighWater},
                              {"copy_gbs", 1e-9 * profile.copyRate},
                              {"peak_gflops_single", 1e-9 * profile.peakFlops[0]},
                              {"peak_gflops_double", 1e-9 * profile.peakFlops[1]},
                              {"roof", roofOf(allOperations())},
                              {"operations", nlohmann::json::array()},
                              {"kernels", nlohmann::json::array()}};
  for (const auto& [name, operation] : operationsByTime()) {
    json["operations"].push_back({{"name", name},
                                  {"calls", operation.calls},
                                  {"seconds", operation.seconds},
                                  {"bytes", operation.bytes},
                                  {"kernel_bytes", operation.kernelBytes},
                                  {"flops", operation.flops},
                                  {"roof", roofOf(operation)}});
  }
  for (const KernelTotals& kernel : profile.kernels) {
    if (kernel.calls == 0) continue;
    json["kernels"].push_back({{"id", kernel.id},
                               {"formula", kernel.formula},
                               {"call_site", busiestCallSite(kernel)},
                               {"precision", kernel.wideWords ? "double" : "single"},
                               {"calls", kernel.calls},
                               {"seconds", kernel.seconds},
                               {"bytes", kernel.bytes},
                               {"flops", kernel.flops},
                               {"roof", roofOf(kernel)},
                               {"halo_bytes", kernel.haloBytes},
                               {"halo_reals_per_face_site", faceSiteWords(kernel)},
                               {"calls_by_site", kernel.callSites}});
  }
  return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string profileAsTable(const Profile& profile) {
  std::string text = fmt::format("\n{:>10} {:>8} {:>10} {:>10} {:>5}  {}\n", "seconds", "calls",
                                 "GB", "Gflop", "roof", "kernel, call site and formula");
  for (const KernelTotals& kernel : profile.kernels) {
    if (kernel.calls == 0) continue;
    text += fmt::format("{:10.6f} {:8} {:10.3f} {:10.3f} {:5.2f}  {:.12}  {}\n{:49}{:.{}}\n",
                        kernel.seconds, kernel.calls, 1e-9 * kernel.bytes, 1e-9 * kernel.flops,
                        roofOf(kernel), kernel.id, busiestCallSite(kernel), "", kernel.formula,
                        kFormulaColumns);
    if (kernel.haloSites == 0) continue;
    text += fmt::format("{:49}halos: {}, {:.4g} reals per face site\n", "",
                        amount(kernel.haloBytes), faceSiteWords(kernel));
  }
  text += fmt::format("\n{:>10} {:>8} {:>10} {:>10} {:>5}  {}\n", "seconds", "calls", "own GB",
                      "Gflop", "roof", "operation");
  auto operations = operationsByTime();
  operations.emplace_back("all", allOperations());
  for (const auto& [name, operation] : operations) {
    text += fmt::format("{:10.6f} {:8} {:10.3f} {:10.3f} {:5.2f}  {}\n", operation.seconds,
                        operation.calls, 1e-9 * operation.bytes, 1e-9 * operation.flops,
                        roofOf(operation), name);
  }
  const Statistics& totals = profile.totals;
  text += fmt::format(
      "compiling: {} kernels and {} tuning variants in {:.2f} s, at most {:.2f} s; "
      "{} from the cache\n",
      totals.kernelsCompiled, totals.variantsCompiled, totals.compileSeconds,
      totals.longestCompileSeconds, totals.cacheHits);
  text += fmt::format("tuning: {} launches were trials, and took {:.3f} s\n", totals.tuningTrials,
                      totals.tuningSeconds);
  text += fmt::format(
      "memory: working set {}, pool at most {}; {} spills, {} out and {} back in {:.3f} s\n",
      formatBytes(totals.workingSet), formatBytes(totals.poolHighWater), totals.spills,
      amount(totals.spilledBytes), amount(totals.restoredBytes), totals.transferSeconds);
  if (totals.elemCopies > 0) {
    text += fmt::format("host loops: elem copied fields {} times, {} in {:.3f} s\n",
                        totals.elemCopies, amount(totals.elemBytes), totals.elemSeconds);
  }
  return text;
}

}  // namespace latjit::detail
