// The two measuring jobs, on quenched fields: a smeared spectrum, and the traces of `latjit
// thermo`.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/stout.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/source.h>
#include <latjit/solver/solve.h>
#include <latjit/thermo/measure.h>

#include <algorithm>

#include "job.h"

namespace latjit::cli {
namespace {

/// Stout links, a Gaussian source, a clover propagator by CG, and the hadrons at point and smeared
/// sinks. The error is the largest residual.
void benchSmearedSpectrum(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const GaugeField u = quenchedField(6, 20);
  const WilsonParams quark{.mass = massFromKappa(0.13),
                           .cloverSpatial = 1.769,
                           .cloverTemporal = 1.769,
                           .boundary = {{1, 1, 1, -1}}};
  const SolverParams params{.tolerance = 1e-8, .precision = precisionOf(options)};
  const QuarkShape shape{.smearing = {.width = 4, .steps = 30}};
  std::vector<ColumnSolve> columns;
  JobTimer().measure(
      [&] {
        const GaugeField smooth =
            stoutSmear(u, {.directions = {true, true, true, false}, .steps = 3});
        const QuarkPropagator s =
            solvePropagator(makeSolver(wilsonSystem(u, quark, Preconditioning::EvenOdd), params),
                            quarkSource(pointProfile({0, 0, 0, 0}), smooth, shape));
        const MomentumProjector projector({.maxSquared = 3});
        for (const LatticePropagator& sink : {s.field, shapeSink(smooth, s.field, shape)}) {
          mesonCorrelators(sink, sink, projector);
          baryonCorrelators(sink, sink, projector, {});
        }
        columns = s.columns;
      },
      report);
  SolveResult worst;
  for (const ColumnSolve& column : columns) {
    worst.iterations = std::max(worst.iterations, column.result.iterations);
    worst.methodResidual = std::max(worst.methodResidual, column.result.methodResidual);
  }
  report.add("iterations", worst.iterations);
  report.add("error", worst.methodResidual);
}

/// HISQ links, and all traces through sixth order for two masses on one batch of noise. The error
/// compares the first vector's condensate with that from a batch of its own.
void benchThermo(const BenchOptions& options, Report& report) {
  constexpr int kVectors = 16;
  requireEvenExtents(options);
  const GaugeField u = quenchedField(5.9, 5);
  const ThermoParams params{.masses = {0.02, 0.1}};
  const ThermoSolving solving{.mixedPrecision = precisionOf(options) != Precision::Double};
  const auto estimates = [&](const ThermoParams& asked, int count) {
    return traceEstimator(
        u, asked, solving)(thermoSources(defaultGeometry(), asked.sources, asked.seed, 0, count));
  };
  double condensate = 0;
  JobTimer().measure([&] { condensate = estimates(params, kVectors)[0][1][0]; }, report);
  report.add("vectors", kVectors);
  const ThermoParams heavy{.masses = {params.masses[1], params.masses[1]}, .order = 2};
  report.add("error", std::abs(estimates(heavy, 2)[0][1][0] / condensate - 1));
}

const Benchmark kSmearedSpectrumBenchmark(
    "spectrum", benchSmearedSpectrum, Benchmark::kWholeJob,
    "a whole job: smeared source, clover propagator, and hadrons at two sinks");
const Benchmark kThermoBenchmark("thermo", benchThermo, Benchmark::kWholeJob,
                                 "a whole job: HISQ traces through sixth order on 16 vectors");

}  // namespace
}  // namespace latjit::cli
