// Whole solves with the even-odd clover operator, divided by their iterations.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/observables.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/source.h>
#include <latjit/solver/solve.h>

#include "../jobs/job.h"
#include "../reproducible.h"

namespace latjit::cli {
namespace {

constexpr FermionBoundary kAntiperiodic{{1, 1, 1, -1}};
constexpr int kThermalisingUpdates = 100;

WilsonParams cloverQuark(double kappa, double coefficient) {
  return {.mass = massFromKappa(kappa),
          .cloverSpatial = coefficient,
          .cloverTemporal = coefficient,
          .boundary = kAntiperiodic};
}

SolverParams paramsOf(SolverMethod method, double tolerance, const BenchOptions& options) {
  return {.method = method,
          .tolerance = tolerance,
          .precision = precisionOf(options),
          .reliableDelta = options.delta,
          .linkReals = options.reconstruct,
          .temporalGauge = options.temporalGauge};
}

void reportSolver(SolverMethod method, const BenchOptions& options, Report& report,
                  double twistedMass = 0) {
  constexpr double kKappa = 0.135;
  requireEvenExtents(options);
  const GaugeField u = reproducibleLinks();
  WilsonParams quark = cloverQuark(kKappa, 1);
  quark.twistedMass = twistedMass;
  const auto system = wilsonSystem(u, quark, Preconditioning::EvenOdd);
  const auto solve = makeBatchSolver(system.op, paramsOf(method, 1e-10, options));
  // 2 kappa M has 1 on its diagonal.
  const LatticeFermion b = reproducibleSource<LatticeFermion>() / (2 * kKappa);
  Batch<LatticeFermion> sources(options.rightHandSides, odd);
  Batch<LatticeFermion> solutions(options.rightHandSides, odd);
  const LatticeFermion source = system.prepare(b);
  sources = 1 * source;

  SolveResult result;
  const auto once = [&] { result = solve(solutions, sources).back(); };
  warmUp(once, {.seconds = 20, .idleCalls = 4});
  Timing timing = timeCall(once, Warming::Once);
  report.add("solve_seconds", timing.seconds);
  for (double* total : {&timing.seconds, &timing.flops, &timing.bytes}) *total /= result.iterations;
  report.add("reconstruct", options.reconstruct);
  report.add("rhs", options.rightHandSides);
  report.add(timing);
  report.add("iterations", result.iterations);
  report.add("reliable_updates", result.reliableUpdates);
  report.add("plaquette", plaquettes(u).mean);
  report.add("solution_norm2", toDouble(norm2(system.reconstruct(solutions[0], b))));
  report.add("error", result.residual);
}

/// The median of three runs, after one that tunes.
double warmSeconds(const std::function<void()>& work) {
  work();
  return medianOf(3, [&] { return secondsOf(work); });
}

void benchPropagator(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const auto system = wilsonSystem(quenchedField(6, kThermalisingUpdates), cloverQuark(0.13, 1.769),
                                   Preconditioning::EvenOdd);
  const LatticePropagator source = pointSource({0, 0, 0, 0});
  double error = 0;
  for (const auto& [method, name] :
       {std::pair{SolverMethod::CG, std::string("cg")}, {SolverMethod::BiCGStab, "bicgstab"}}) {
    const Solver<LatticeFermion> batched = makeSolver(system, paramsOf(method, 1e-8, options));
    const Solver<LatticeFermion> single = [&](LatticeFermion& x, const LatticeFermion& b) {
      return batched(x, b);
    };
    QuarkPropagator together;
    QuarkPropagator apart;
    const double seconds = warmSeconds([&] { together = solvePropagator(batched, source); });
    const double secondsApart = warmSeconds([&] { apart = solvePropagator(single, source); });
    int iterations = 0;
    for (const ColumnSolve& column : together.columns) iterations += column.result.iterations;
    if (method == SolverMethod::CG) report.add("seconds", seconds);
    report.add(name + "_seconds", seconds);
    report.add(name + "_seconds_one_by_one", secondsApart);
    report.add(name + "_iterations", iterations);
    error = std::max(error,
                     std::sqrt(toDouble(norm2(together.field - apart.field) / norm2(apart.field))));
  }
  report.add("error", error);
}

/// On a lattice that exchanges with itself in time, as a split one would with its neighbours.
double exchangesOfSolve(const GaugeField& u, const WilsonParams& quark,
                        const SolverParams& params) {
  const Geometry plain = u[0].geometry();
  setDefaultGeometry(Geometry(plain.extents(), plain.backend(), {.selfExchange = {3}}));
  GaugeField links(Nd);
  std::vector<double> words(plain.localVolume() * 2 * Nc * Nc);
  for (int mu = 0; mu < Nd; ++mu) {
    exportField(u[mu], words);
    importField(links[mu], words);
  }
  const auto system = wilsonSystem(links, quark, Preconditioning::EvenOdd);
  const LatticeFermion b = system.prepare(reproducibleSource<LatticeFermion>());
  LatticeFermion x(odd);
  const std::int64_t before = statistics().haloExchanges;
  makeSolver(system.op, params)(x, b);
  setDefaultGeometry(plain);
  return static_cast<double>(statistics().haloExchanges - before);
}

void benchLightQuark(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const GaugeField u = quenchedField(6, kThermalisingUpdates);
  const WilsonParams quark = cloverQuark(0.1342, 1.769);
  const auto system = wilsonSystem(u, quark, Preconditioning::EvenOdd);
  const LatticeFermion b = system.prepare(reproducibleSource<LatticeFermion>());
  report.add("plaquette", plaquettes(u).mean);

  std::optional<LatticeFermion> reference;
  double error = 0;
  for (const auto& [name, method] : std::initializer_list<std::pair<std::string, SolverMethod>>{
           {"cg", SolverMethod::CG},
           {"bicgstab", SolverMethod::BiCGStab},
           {"schwarz_gcr", SolverMethod::GCR},
           {"fgmres", SolverMethod::FGMRES}}) {
    SolverParams params = paramsOf(method, 1e-12, options);
    params.maxIterations = 100000;
    if (method == SolverMethod::GCR) params.schwarz.emplace();
    const Solver<LatticeFermion> solve = makeSolver(system.op, params);
    LatticeFermion x(odd);
    SolveResult result = solve(x, b);
    report.add(name + "_seconds", secondsOf([&] { result = solve(x, b); }));
    report.add(name + "_iterations", result.iterations);
    if (method == SolverMethod::BiCGStab || method == SolverMethod::GCR)
      report.add(name + "_exchanges", exchangesOfSolve(u, quark, params));
    report.add(name + "_residual", result.methodResidual);
    if (!reference) reference = x;
    error = std::max(error, std::sqrt(toDouble(norm2(x - *reference, odd) / norm2(x, odd))));
  }
  report.add("error", error);
}

const Benchmark kCgBenchmark(
    "cg",
    [](const BenchOptions& options, Report& report) {
      reportSolver(SolverMethod::CG, options, report);
    },
    Benchmark::kAnyStorage, "an iteration on the even-odd clover operator");
const Benchmark kTwistedCgBenchmark(
    "twisted-cg",
    [](const BenchOptions& options, Report& report) {
      reportSolver(SolverMethod::CG, options, report, 0.01);
    },
    Benchmark::kAnyStorage, "an iteration on the even-odd twisted clover operator");
const Benchmark kBicgstabBenchmark(
    "bicgstab",
    [](const BenchOptions& options, Report& report) {
      reportSolver(SolverMethod::BiCGStab, options, report);
    },
    Benchmark::kAnyStorage, "an iteration on the even-odd clover operator");
const Benchmark kPropagatorBenchmark("propagator", benchPropagator, Benchmark::kAnyStorage,
                                     "twelve columns on a quenched field, together and one by one");
const Benchmark kLightQuarkBenchmark("light-quark", benchLightQuark, Benchmark::kAnyStorage,
                                     "every solver to 1e-12 on a quenched field");

}  // namespace
}  // namespace latjit::cli
