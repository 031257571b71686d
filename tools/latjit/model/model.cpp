#include "model.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <iostream>

#include "../bench/machine/probes.h"
#include "../lattice_option.h"
#include "results.h"
#include "runtime/lattice/lattice.h"
#include "runtime/ranks/grid.h"

namespace latjit::cli {
namespace {

constexpr int kDefaultMostRanks = 4096;

/// The lattice, and the grid that was asked for or that the runtime would take.
struct Placement {
  Box lattice;
  Box grid;
};

Placement checkedPlacement(const ModelOptions& options) {
  const Box lattice = parseLattice(options.kernel.lattice);
  const std::vector<int> extents(lattice.begin(), lattice.end());
  detail::checkExtents(extents);
  const std::vector<int> asked = options.grid.empty() ? latjit::options().grid : options.grid;
  if (!asked.empty() && (options.ranks || options.scaling))
    throw Error("model was given -geom, and --ranks or --scaling, which try every grid: give one");
  if (options.kernel.name == "halo" && (!asked.empty() || options.ranks || options.scaling))
    throw Error("model halo is one rank that exchanges with itself: for several, use model dslash");
  if (options.scaling) return {lattice, {1, 1, 1, 1}};

  double ranks = asked.empty() ? options.ranks.value_or(Ranks::count()) : 1;
  for (const int parts : asked) ranks *= parts;
  if (ranks > kMostModelRanks)
    throw Error(fmt::format("model takes at most {} ranks, found {}", kMostModelRanks, ranks));
  if (options.compare && ranks != Ranks::count()) {
    throw Error(
        fmt::format("--compare runs the benchmark here, on {} rank(s), but -geom has {}: "
                    "start it with mpirun -n {}",
                    Ranks::count(), ranks, ranks));
  }
  return {lattice, boxOf(detail::chooseGrid(extents, static_cast<int>(ranks), asked))};
}

MachineFile askedMachine(const ModelOptions& options) {
  return options.machine.empty() ? measureMachine() : readMachineFile(options.machine);
}

Json predictKernel(const ModelOptions& options, const Case& subject, const Placement& place) {
  const auto& [kernel, machine, workload] = subject;
  if (options.ranks)
    return kernelResult(subject, predictSplits(workload, machine, place.lattice, *options.ranks));
  // A benchmark that exchanges with itself gives every rank a whole lattice.
  const Box grid = workload.selfExchange == Box{} ? place.grid : Box{1, 1, 1, 1};
  Json result = kernelResult(subject, {predict(workload, machine, place.lattice, grid)});
  if (options.compare) addMeasurement(result, measureBenchmark(kernel, place.grid));
  return result;
}

Json predictOne(const ModelOptions& options) {
  checkedSubject(options.kernel);
  const Placement place = checkedPlacement(options);
  const MachineFile machine = askedMachine(options);
  const Case subject{options.kernel, machine, countBenchmark(options.kernel)};
  if (!options.scaling) return predictKernel(options, subject, place);
  const int most = options.ranks.value_or(kDefaultMostRanks);
  const auto curve = predictScaling(subject.workload, machine, place.lattice, most);
  if (!curve.empty()) return scalingResult(subject, curve);
  throw Error(
      fmt::format("the fields of {} fit the memory of no grid of up to {} ranks: raise "
                  "--ranks, or memory_gb in the machine file",
                  options.kernel.lattice, most));
}

Json predictMain(const ModelOptions& options) {
  const BenchOptions plain;
  const BenchOptions& given = options.kernel;
  if (options.ranks || options.scaling || given.precision != plain.precision ||
      given.reconstruct != plain.reconstruct || given.rightHandSides != plain.rightHandSides) {
    throw Error(
        "model main is a fixed set of kernels on one grid: for --precision, --reconstruct, "
        "--rhs, --ranks or --scaling, name one of them");
  }
  const std::vector<BenchOptions> kernels = mainKernels(given.lattice);
  for (const BenchOptions& kernel : kernels) checkedSubject(kernel);
  const Placement place = checkedPlacement(options);
  const MachineFile machine = askedMachine(options);
  Json result = newResult("main", machine);
  result["lattice"] = given.lattice;
  for (const BenchOptions& kernel : kernels)
    result["cases"].push_back(
        predictKernel(options, {kernel, machine, countBenchmark(kernel)}, place));
  return result;
}

}  // namespace

void model(const ModelOptions& options) {
  const Json result = !options.profile.empty()
                          ? profileResult(options.profile, [&] { return askedMachine(options); })
                      : options.kernel.name == "main" ? predictMain(options)
                                                      : predictOne(options);
  std::cout << (options.json ? jsonText(result) : tableOf(result));
}

}  // namespace latjit::cli
