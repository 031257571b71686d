// Whole operations on a gauge field: a stout step and a heat-bath update.
#include <latjit/gauge/heat_bath.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge/stout.h>

#include <cmath>

#include "../benchmarks.h"

namespace latjit::cli {
namespace {

/// One link of a stout step, with the exponential as a series.
LatticeColorMatrix stoutBySeries(const GaugeField& u, int mu, double rho) {
  constexpr int kLastOrder = 30;
  LatticeColorMatrix around;
  for (int nu = 0; nu < Nd; ++nu) {
    if (nu != mu) around += staples(u[mu], mu, u[nu], nu);
  }
  const LatticeColorMatrix generator = rho * tracelessAntiHermitian(around * adj(u[mu]));
  LatticeColorMatrix link = u[mu];
  for (int n = kLastOrder; n > 0; --n) link = u[mu] + generator * link / n;
  return link;
}

void benchStout(const BenchOptions& /*options*/, Report& report) {
  const GaugeField u = startingField(GaugeStart::Disordered);
  const StoutParams params;
  report.add(timeCall([&] { stoutSmear(u, params); }));

  const GaugeField smeared = stoutSmear(u, params);
  double error = 0;
  for (int mu = 0; mu < Nd; ++mu) {
    const LatticeColorMatrix expected = stoutBySeries(u, mu, params.rho);
    error += toDouble(norm2(smeared[mu] - expected) / norm2(expected)) / Nd;
  }
  report.add("error", std::sqrt(error));
}

/// The error is the change of the plaquette under over-relaxation, which must keep it.
void benchHeatBath(const BenchOptions& options, Report& report) {
  constexpr int kWarmUpdates = 10;
  requireEvenExtents(options);
  GaugeField u = startingField(GaugeStart::Unit);
  const HeatBathParams params;
  for (int update = 0; update < kWarmUpdates; ++update) heatBathUpdate(u, params);
  report.add(timeCall([&] { heatBathUpdate(u, params); }, Warming::Once));

  const double plaquette = plaquettes(u).mean;
  report.add("over_relaxation_seconds",
             timeCall([&] { overRelax(u, params); }, Warming::Once).seconds);
  report.add("plaquette", plaquette);
  report.add("error", std::abs(plaquettes(u).mean / plaquette - 1));
}

const Benchmark kStoutBenchmark("stout", benchStout, Benchmark::kDoubleOnly,
                                "a stout step in four directions");

const Benchmark kHeatBathBenchmark("heatbath", benchHeatBath, Benchmark::kDoubleOnly,
                                   "three over-relaxation sweeps and a heat-bath sweep at beta 6");

}  // namespace
}  // namespace latjit::cli
