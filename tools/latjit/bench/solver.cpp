// A whole solve with the even-odd clover operator on a rough field, divided by its iterations.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/start.h>
#include <latjit/solver/solve.h>

#include "benchmarks.h"

namespace latjit::cli {
namespace {

constexpr double kKappa = 0.135;
constexpr double kTolerance = 1e-10;

void reportSolver(SolverMethod method, const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const WilsonParams quark{.mass = massFromKappa(kKappa), .cloverSpatial = 1, .cloverTemporal = 1};
  const auto system =
      wilsonSystem(startingField(GaugeStart::Disordered), quark, Preconditioning::EvenOdd);
  const Solver<LatticeFermion> solve = makeSolver(system.op, {method, kTolerance});
  LatticeFermion source(rb[1]);
  LatticeFermion solution(rb[1]);
  gaussian(source);

  SolveResult result;
  Timing timing = timeCall([&] { result = solve(solution, source); }, Warming::Once);
  for (double* total : {&timing.seconds, &timing.medianSeconds, &timing.flops, &timing.bytes}) {
    *total /= result.iterations;
  }
  report.add(timing);
  report.add("iterations", result.iterations);
  report.add("error", result.residual);
}

void benchCg(const BenchOptions& options, Report& report) {
  reportSolver(SolverMethod::CG, options, report);
}

void benchBicgstab(const BenchOptions& options, Report& report) {
  reportSolver(SolverMethod::BiCGStab, options, report);
}

const Benchmark kCgBenchmark("cg", benchCg, Benchmark::kDoubleOnly,
                             "an iteration on the even-odd clover operator");

const Benchmark kBicgstabBenchmark("bicgstab", benchBicgstab, Benchmark::kDoubleOnly,
                                   "an iteration on the even-odd clover operator");

}  // namespace
}  // namespace latjit::cli
