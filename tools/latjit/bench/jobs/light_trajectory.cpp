// A trajectory of two light clover quarks: with multigrid, and with the fastest Krylov solver.
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/trajectory.h>

#include "job.h"

namespace latjit::cli {
namespace {

/// With the quarks, this keeps about the plaquette of a quenched field at beta = 6.
constexpr double kDynamicalBeta = 5.85;
constexpr double kLightTolerance = 1e-9;
constexpr int kLightSteps = 10;
constexpr double kLightStepSize = 0.02;
/// By which the quarks of Hasenbusch's ratios are heavier.
constexpr std::array kMassSteps{0.02, 0.2};

const SolverParams kFastestKrylov{.method = SolverMethod::BiCGStab,
                                  .tolerance = kLightTolerance,
                                  .maxIterations = 100000,
                                  .precision = Precision::Half};

/// Only the lightest quark gets that solver.
HybridMonteCarlo lightDynamics(const WilsonParams& quark, const SolverParams& solver, int steps) {
  const auto heavier = [&](double by) {
    WilsonParams params = quark;
    params.mass += by;
    return dynamicalQuarks(wilsonFermions(params), Preconditioning::EvenOdd);
  };
  const std::shared_ptr<Monomial> gauge = gaugeMonomial(wilsonAction(kDynamicalBeta));
  const std::shared_ptr<Monomial> quarks = makeMonomial(
      {twoFlavourRatio(heavier(0), {solver}, heavier(kMassSteps[0]), kFastestKrylov),
       twoFlavourRatio(heavier(kMassSteps[0]), {kFastestKrylov}, heavier(kMassSteps[1]),
                       kFastestKrylov),
       twoFlavours(heavier(kMassSteps[1]), {kFastestKrylov}), evenLogDeterminant(quark, 2)});
  return {
      {quarks, gauge},
      {kLightStepSize * steps, {{minimumNorm2(), steps, {quarks}}, {minimumNorm2(), 2, {gauge}}}}};
}

/// The error is the difference of the two dH, over the action.
void benchLightTrajectory(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const GaugeField start = lightQuarkField(options);
  const auto run = [&](const SolverParams& solver, int steps) {
    GaugeField u = start;
    RNG::setrn(11);
    return runTrajectory(u, lightDynamics(lightQuark(options), solver, steps), {.warmUp = true});
  };
  const auto timed = [&](const SolverParams& solver, const std::string& prefix) {
    warmUp([&] { run(solver, 1); }, {.seconds = 5, .idleCalls = 1});
    Trajectory found;
    report.add(prefix + "seconds", secondsOf([&] { found = run(solver, kLightSteps); }));
    report.add(prefix + "iterations", found.iterations());
    report.add(prefix + "delta_h", found.deltaH());
    return found;
  };
  const Trajectory one =
      timed({.method = SolverMethod::Multigrid, .tolerance = kLightTolerance}, "");
  const Trajectory other = timed(kFastestKrylov, "bicgstab_");
  report.add("error", std::abs((one.deltaH() - other.deltaH()) / one.before.potential()));
}

const Benchmark kLightTrajectoryBenchmark(
    "multigrid-hmc", benchLightTrajectory, Benchmark::kDoubleOnly,
    "a trajectory with two light clover quarks, beside one with BiCGStab");

}  // namespace
}  // namespace latjit::cli
