// `latjit bench scaling`: the machine file, and what splitting the lattice costs a solver, as
// measured and as the model predicts it from that file.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/start.h>
#include <latjit/ranks.h>
#include <latjit/solver/solve.h>

#include <cmath>

#include "../../model/prediction.h"
#include "../benchmarks.h"
#include "probes.h"
#include "runtime/lattice/lattice.h"

namespace latjit::cli {
namespace {

struct SplitSolve {
  double seconds;  // for an iteration, with its share of the reliable updates
  double predictedSeconds;
  double solutionNorm2;
  double residual;
};

/// CG in 16 bits, for clover quarks on a weak field.
SplitSolve solveOn(const Geometry& geometry, const MachineFile& machine) {
  constexpr int kTimedSolves = 5;
  setDefaultGeometry(geometry);
  RNG::setrn(Seed::philox(1));
  const WilsonParams quark{
      .mass = 0, .cloverSpatial = 1, .cloverTemporal = 1, .boundary = {.factors = {1, 1, 1, -1}}};
  const auto system =
      wilsonSystem(startingField(GaugeStart::WeakField), quark, Preconditioning::EvenOdd);
  const auto solve = makeSolver(system.op, {.tolerance = 1e-10, .precision = Precision::Half});
  LatticeFermion noise;
  gaussian(noise);
  const LatticeFermion b = system.prepare(noise);
  LatticeFermion x(odd);
  SolveResult result;
  const auto once = [&] { result = solve(x, b); };
  warmUp(once, {.seconds = 5, .idleCalls = 2});
  const double seconds = medianOf(kTimedSolves, [&] { return secondsPerCall(once, 1); });
  const Prediction prediction = predict(countWorkload(once), machine, boxOf(geometry.extents()),
                                        boxOf(geometry.lattice()->grid));
  return {seconds / result.iterations, prediction.total.seconds / result.iterations,
          toDouble(norm2(x, odd)), result.residual};
}

void benchScaling(const BenchOptions& options, Report& report) {
  const Backend backend = defaultGeometry().backend();
  const std::vector<int> box = defaultGeometry().lattice()->localExtents;
  if (std::ranges::any_of(box, [](int extent) { return extent % 2 != 0; })) {
    throw Error(
        fmt::format("bench scaling leaves each rank {}, and needs even extents there: give "
                    "another --lattice",
                    fmt::join(box, "x")));
  }
  double error = 0;
  const MachineFile machine = reportMachine(options, report, error);

  const auto alone = [&](const std::vector<int>& split) {
    return Geometry(box, backend, {.replicated = true, .selfExchange = split});
  };
  std::vector<std::pair<std::string, Geometry>> splits{{"split", defaultGeometry()}};
  if (Ranks::count() == 1) splits = {{"split_in_time", alone({3})}, {"split", alone({0, 1, 2, 3})}};
  const auto add = [&](const std::string& name, const SplitSolve& solve) {
    report.add(name + "_seconds", solve.seconds);
    report.add(name + "_predicted_seconds", solve.predictedSeconds);
    error = std::max(error, solve.residual);
  };
  const SplitSolve unsplit = solveOn(alone({}), machine);
  add("unsplit", unsplit);
  SplitSolve last{};
  for (const auto& [name, geometry] : splits) {
    add(name, last = solveOn(geometry, machine));
    if (Ranks::count() == 1)
      error = std::max(error, std::abs(last.solutionNorm2 / unsplit.solutionNorm2 - 1));
  }
  report.add("seconds", last.seconds);
  report.add("median_seconds", last.seconds);
  report.add("efficiency", unsplit.seconds / last.seconds);
  report.add("error", error);
}

const Benchmark kScalingBenchmark("scaling", benchScaling, Benchmark::kDoubleOnly,
                                  "the machine file, and a split solver beside its prediction");

}  // namespace
}  // namespace latjit::cli
