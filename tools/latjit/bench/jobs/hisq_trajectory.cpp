// A trajectory of 2+1 flavours of HISQ quarks on three time scales, from a quenched field.
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/staggered_action.h>
#include <latjit/hmc/trajectory.h>

#include "job.h"

namespace latjit::cli {
namespace {

/// The error is how far the links are from their start after one step there and back.
void benchRhmc(const BenchOptions& options, Report& report) {
  constexpr double kSymanzikBeta = 6.423;
  constexpr double kStrange = 0.0671;
  constexpr double kLight = kStrange / 20;
  constexpr double kStep = 0.125;
  constexpr int kSteps = 4;
  constexpr int kQuenchedUpdates = 5;
  requireEvenExtents(options);
  const GaugeField start = quenchedField(5.9, kQuenchedUpdates);

  std::int64_t filtered = 0;
  const auto quarks = [&](const StaggeredDeterminant& determinant) -> std::shared_ptr<Monomial> {
    StaggeredMonomialParams params{.determinants = {determinant},
                                   .filter = {.count = [&](int links) { filtered += links; }}};
    if (options.precision == "single") params.force.solver.precision = Precision::Single;
    return staggeredMonomial(params);
  };
  const auto light = quarks({kLight, 2, kStrange});
  const auto strange = quarks({kStrange, 3});
  const std::shared_ptr<Monomial> gauge = gaugeMonomial(symanzikAction(kSymanzikBeta));
  const auto ofSteps = [&](int steps) {
    return HybridMonteCarlo{{light, strange, gauge},
                            {steps * kStep,
                             {{minimumNorm2(), steps, {light}},
                              {minimumNorm2(), 1, {strange}},
                              {minimumNorm2(), 1, {gauge}}}}};
  };
  GaugeField u;
  Trajectory timed;
  JobTimer().measure(
      [&] {
        filtered = 0;
        timed = runTrajectory(u = start, ofSteps(kSteps), {.warmUp = true});
      },
      report);
  const Statistics after = statistics();
  report.add("length", kSteps * kStep);
  report.add("iterations", timed.iterations());
  report.add("delta_h", timed.deltaH());
  report.add("filtered_links", filtered);
  report.add("working_set_bytes", after.workingSet);
  report.add("pool_high_water_bytes", after.poolHighWater);
  report.add("spills", sumOverRanks(static_cast<double>(after.spills)));
  report.add("error", runTrajectory(u, ofSteps(1), {.warmUp = true, .checkReversibility = true})
                          .reversibility->links);
}

const Benchmark kRhmcBenchmark("rhmc", benchRhmc, Benchmark::kWholeJob,
                               "a trajectory with 2+1 flavours of HISQ quarks");

}  // namespace
}  // namespace latjit::cli
