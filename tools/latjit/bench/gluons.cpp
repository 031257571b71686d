// A whole Monte Carlo run with the default cuts: all events are made and cut, and those that pass
// are weighed and entered in histograms.
#include <latjit/backend.h>
#include <latjit/gluons/scattering.h>
#include <latjit/ranks.h>

#include <cmath>

#include "benchmarks.h"

namespace latjit::cli {
namespace {

/// With as many knots as a real grid, and roughly the proton's shape.
GluonDensity modelDensity() {
  constexpr int kXKnots = 140;
  constexpr int kScaleKnots = 36;
  GluonDensity density;
  for (int i = kXKnots; i >= 0; --i) density.x.push_back(std::pow(1e-6, 1.0 * i / kXKnots));
  for (int j = 0; j <= kScaleKnots; ++j) {
    const double scale = density.scales.emplace_back(2 * std::pow(1e4, 1.0 * j / kScaleKnots));
    density.couplings.push_back(0.82 / std::log(scale / 0.165));
    for (const double x : density.x) density.values.push_back(std::pow(1 - x, 7) / std::sqrt(x));
  }
  density.couplingScales = density.scales;
  return density;
}

/// The error is the relative difference from a run in double precision, in other chunks.
void benchGluons(const BenchOptions& options, Report& report) {
  constexpr int kChunksPerRank = 2;
  constexpr int kCheckedEvents = 1 << 20;
  const GluonDensity density = modelDensity();
  ScatteringParams params;
  params.gluons = options.gluons.value_or(params.gluons);
  params.singlePrecision = options.precision == "single";
  params.chunkBits = defaultBackend() == Backend::Cpu ? 20 : 25;
  params.events = std::int64_t{kChunksPerRank} * Ranks::count() << *params.chunkBits;

  GluonScattering scattering(params, density);
  const auto evaluated = static_cast<double>(scattering.run().evaluated);
  const Timing timing = timeCall([&] { scattering.run(); }, Warming::Once);
  report.add("gluons", params.gluons);
  report.add("events", static_cast<double>(params.events));
  report.add("evaluated_events", evaluated);
  report.add("ns_per_evaluated_event", 1e9 * timing.seconds / evaluated);
  report.add("ns_per_event", 1e9 * timing.seconds / static_cast<double>(params.events));
  report.add("flops_per_evaluated", timing.flops / evaluated);
  report.add("bytes_per_evaluated", timing.bytes / evaluated);
  report.add(timing);

  params.events = kCheckedEvents;
  const double found = GluonScattering(params, density).run().picobarns.value;
  params.singlePrecision = false;
  params.chunkBits.reset();
  report.add("error", std::abs(found / GluonScattering(params, density).run().picobarns.value - 1));
}

const Benchmark kGluonsBenchmark("gluons", benchGluons, Benchmark::kDoubleOrSingle,
                                 "the Monte Carlo of gluon scattering; takes --gluons");

}  // namespace
}  // namespace latjit::cli
