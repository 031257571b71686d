#include "report.h"

#include <latjit/backend.h>
#include <latjit/error.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "../json_text.h"
#include "runtime/graph/observer.h"
#include "runtime/kernels/background.h"
#include "runtime/profile/profile.h"

namespace latjit::cli {
namespace {

constexpr double kLongestCompilingSeconds = 20;
constexpr int kBatchesOfLongCalls = 3;
constexpr int kBatches = 9;
constexpr double kBatchSeconds = 0.05;

/// Counts are exact, and other numbers have six digits.
Json figureAsJson(const auto& figure) {
  const double* const number = std::get_if<double>(&figure);
  if (number == nullptr) return std::visit([](const auto& value) { return Json(value); }, figure);
  if (*number == std::floor(*number)) return countOrNumber(*number);
  return std::stod(fmt::format("{:.6g}", *number));
}

}  // namespace

double sumOverRanks(double number) {
  double sum = 0;
  for (const std::string& part : Ranks::gather(fmt::format("{}", number))) sum += std::stod(part);
  return sum;
}

double secondsOf(const std::function<void()>& work) {
  synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double secondsPerCall(const std::function<void()>& call, int calls) {
  synchronize();
  Ranks::barrier();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) {
    call();
    detail::cutWindow();  // or the next call would make this one's stores dead
  }
  synchronize();
  Ranks::barrier();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return sumOverRanks(taken.count()) / Ranks::count() / calls;
}

// `statistics()` would wait for each kernel's variants in turn, so this reads the counters.
void warmUp(const std::function<void()>& call, const WarmingLimits& limits) {
  const auto anyRank = [](bool holds) { return sumOverRanks(holds ? 1 : 0) != 0; };
  const Statistics& counts = detail::counters();
  double seconds = 0;
  double compiling = 0;
  for (int idleCalls = 0; idleCalls < limits.idleCalls;) {
    const Statistics before = counts;
    const bool busy = detail::backgroundBusy();
    (busy ? compiling : seconds) += secondsOf(call);
    if (!anyRank(counts.untunedLaunches != before.untunedLaunches) ||
        anyRank(seconds > limits.seconds || compiling > kLongestCompilingSeconds))
      return;
    const bool tunes =
        busy || detail::backgroundBusy() || counts.tuningTrials != before.tuningTrials;
    idleCalls = anyRank(tunes) ? 0 : idleCalls + 1;
  }
}

double medianOf(int count, const std::function<double()>& measure) {
  std::vector<double> results(count);
  std::ranges::generate(results, measure);
  std::ranges::sort(results);
  return results[count / 2];
}

Timing timeCall(const std::function<void()>& call, Warming warming) {
  if (standInForTiming) return standInForTiming(call);
  call();
  if (warming == Warming::UntilTuned) warmUp(call, {});
  const Statistics before = statistics();
  call();
  const Statistics after = statistics();

  int calls = 1;
  double seconds = secondsPerCall(call, calls);
  while (calls * seconds < kBatchSeconds / 4) seconds = secondsPerCall(call, calls *= 4);
  calls = static_cast<int>(std::ceil(kBatchSeconds / seconds));
  const int batches = seconds < 1 ? kBatches : kBatchesOfLongCalls;
  return {medianOf(batches, [&] { return secondsPerCall(call, calls); }),
          sumOverRanks(after.flops - before.flops), sumOverRanks(after.bytes - before.bytes),
          static_cast<double>(after.launches - before.launches)};
}

void Report::add(const std::string& name, std::optional<double> number) {
  if (number && !std::isfinite(*number)) {
    throw InternalError(fmt::format("the benchmark's {} is {}", name, *number));
  }
  figures_.emplace_back(name, number ? Figure(*number) : nullptr);
}

void Report::add(const Timing& timing) {
  const double flopRate = timing.flops / timing.seconds;
  add("seconds", timing.seconds);
  add("median_seconds", timing.seconds);
  add("flops", timing.flops);
  add("bytes", timing.bytes);
  add("gflops", 1e-9 * flopRate);
  add("gbs", 1e-9 * timing.bytes / timing.seconds);
  add("copy_gbs", 1e-9 * copyRate);
  add("peak_gflops", peakFlops ? std::optional(1e-9 * *peakFlops) : std::nullopt);
  add("of_peak", peakFlops ? std::optional(flopRate / *peakFlops) : std::nullopt);
  add("roof", timing.bytes / copyRate / timing.seconds);
}

std::string Report::json() const {
  Json json;
  for (const auto& [name, figure] : figures_) json[name] = figureAsJson(figure);
  return jsonLine(json);
}

std::string Report::table() const {
  std::string text;
  for (const auto& [name, figure] : figures_) {
    const Json value = figureAsJson(figure);
    text += fmt::format("{:<27} {}\n", name,
                        value.is_string() ? value.get<std::string>() : value.dump());
  }
  return text;
}

}  // namespace latjit::cli
