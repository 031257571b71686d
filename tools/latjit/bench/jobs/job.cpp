#include "job.h"

#include <latjit/gauge/heat_bath.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge_files/load.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <utility>

#include "runtime/profile/operations.h"
#include "runtime/profile/profile.h"

namespace latjit::cli {
namespace {

void reportOperations(const std::function<void()>& job, double seconds, Report& report) {
  Options settings = options();
  const bool wasProfiled = std::exchange(settings.profile, true);
  detail::operationTotals().clear();
  detail::noteCopyRate(defaultBackend(), report.copyRate / Ranks::count());
  setOptions(settings);
  job();
  settings.profile = wasProfiled;
  setOptions(settings);

  const detail::OperationTotals all = detail::allOperations();
  report.add("job_roof", all.leastSeconds / seconds);
  report.add("job_roof_of_bytes", all.byteSeconds / seconds);
  for (const auto& [name, operation] : detail::operationTotals()) {
    std::string key = name;
    std::ranges::replace(key, ' ', '_');
    report.add(key + "_share", operation.seconds / all.seconds);
    report.add(key + "_roof", operation.leastSeconds / operation.seconds);
  }
}

}  // namespace

GaugeField quenchedField(double beta, int updates) {
  GaugeField u = startingField(GaugeStart::Unit);
  for (int update = 0; update < updates; ++update) heatBathUpdate(u, {.beta = beta});
  return u;
}

GaugeField lightQuarkField(const BenchOptions& options) {
  constexpr int kUpdates = 100;
  if (options.gaugeFile.empty()) return quenchedField(6, kUpdates);
  return loadGaugeField(options.gaugeFile).links;
}

WilsonParams lightQuark(const BenchOptions& options) {
  constexpr double kCloverCoefficient = 1.769;
  constexpr double kUsualKappa = 0.135;
  return {.mass = massFromKappa(options.kappa.value_or(kUsualKappa)),
          .cloverSpatial = kCloverCoefficient,
          .cloverTemporal = kCloverCoefficient,
          .boundary = {{1, 1, 1, -1}}};
}

double JobTimer::measure(const std::function<void()>& job, Report& report) const {
  Seed seed;
  RNG::savern(seed);
  const auto again = [&] {
    RNG::setrn(seed);
    job();
  };
  detail::counters().workingSet = 0;  // measuring the copy rate took more than a small job does

  report.add("first_seconds", secondsOf(again));
  warmUp(again, {.idleCalls = 1});

  constexpr int kTimedRuns = 3;
  Statistics before;
  double last = 0;
  const double seconds = medianOf(kTimedRuns, [&] {
    before = statistics();
    start();
    return last = secondsOf(again);
  });
  end();
  const Statistics after = statistics();
  report.add({seconds, sumOverRanks(after.flops - before.flops),
              sumOverRanks(after.bytes - before.bytes),
              static_cast<double>(after.launches - before.launches)});
  const Geometry& geometry = defaultGeometry();
  report.add("seconds_per_site", seconds / static_cast<double>(geometry.volume()));
  report.add("bytes_per_site",
             static_cast<double>(after.workingSet) / static_cast<double>(geometry.localVolume()));
  report.add("host_bytes",
             after.hostBytes + after.spilledBytes - before.hostBytes - before.spilledBytes);
  report.add("pool_growth_bytes", after.poolHighWater - before.poolHighWater);
  reportOperations(again, seconds, report);
  return last;
}

}  // namespace latjit::cli
