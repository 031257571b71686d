// Multigrid with its default settings, beside the fastest BiCGStab.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/observables.h>
#include <latjit/measure/source.h>
#include <latjit/solver/multigrid.h>
#include <latjit/solver/solve.h>

#include <limits>

#include "../jobs/job.h"
#include "runtime/profile/profile.h"

namespace latjit::cli {
namespace {

constexpr double kTolerance = 1e-10;

/// The spins and colours at the origin in turn, for the operator that has 1 on its diagonal.
Batch<LatticeFermion> pointSources(int count, double kappa) {
  Batch<LatticeFermion> sources(count);
  for (int i = 0; i < count; ++i) {
    Fermion column;
    column.elem().elem(i / Nc % Ns).elem(i % Nc).real() = 1 / (2 * kappa);
    pokeSite(sources[i], column, std::vector(Nd, 0));
  }
  return sources;
}

double tunedSeconds(int runs, const std::function<void()>& work) {
  warmUp(work, {.seconds = 20, .idleCalls = 1});
  return medianOf(runs, [&] { return secondsOf(work); });
}

void benchMultigrid(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const WilsonParams quark = lightQuark(options);
  const double kappa = 1 / (2 * (quark.mass + Nd));
  const GaugeField u = lightQuarkField(options);
  report.add("plaquette", plaquettes(u).mean);
  report.add("kappa", kappa);
  report.add("rhs", options.rightHandSides);
  const auto system = wilsonSystem(u, quark, Preconditioning::EvenOdd);
  const Batch<LatticeFermion> b = pointSources(options.rightHandSides, kappa);
  Batch<LatticeFermion> x(options.rightHandSides);

  // Both solvers aim at the residual on all sites, which is that of the odd ones.
  double longest = 1;
  for (int i = 0; i < b.size(); ++i)
    longest =
        std::max(longest, std::sqrt(toDouble(norm2(system.prepare(b[i]), odd) / norm2(b[i]))));
  SolverParams params{
      .method = SolverMethod::Multigrid, .tolerance = kTolerance / longest, .sliceTolerance = 1};
  BatchSolver<LatticeFermion> solve;
  const auto make = [&] {
    solve = nullptr;
    solve = makeBatchSolver(system, params);
  };
  int iterations = 0;
  const auto once = [&] {
    iterations = 0;
    for (const SolveResult& result : solve(x, b))
      iterations = std::max(iterations, result.iterations);
  };

  detail::counters().workingSet = 0;
  report.add("setup_seconds", tunedSeconds(3, [&] {
               params.multigrid.setup = std::make_shared<MultigridSetup>();
               make();
             }));
  report.add("rebuild_seconds", tunedSeconds(3, make));
  report.add("seconds", tunedSeconds(5, once));
  report.add("iterations", iterations);
  report.add("peak_bytes", static_cast<double>(statistics().workingSet));
  report.add("solution_norm2", toDouble(norm2(x[0])));
  {
    const auto m = wilsonSystem(u, quark, Preconditioning::None).op;
    double error = 0;
    LatticeFermion image;
    for (int i = 0; i < b.size(); ++i) {
      m.apply(image, x[i], Dagger::No);
      error = std::max(error, std::sqrt(toDouble(norm2(b[i] - image) / norm2(b[i]))));
    }
    report.add("error", error);
  }

  double fastest = std::numeric_limits<double>::infinity();
  params = {.method = SolverMethod::BiCGStab,
            .tolerance = params.tolerance,
            .maxIterations = 100000,
            .symmetric = true,
            .sliceTolerance = 1};
  for (const Precision precision : {Precision::Half, Precision::Single}) {
    params.precision = precision;
    make();
    fastest = std::min(fastest, tunedSeconds(options.rightHandSides == 1 ? 3 : 1, once));
  }
  report.add("bicgstab_seconds", fastest);
}

const Benchmark kMultigridBenchmark(
    "multigrid", benchMultigrid, Benchmark::kBatches,
    "its set-up and a solve for a light clover quark, beside BiCGStab");

}  // namespace
}  // namespace latjit::cli
