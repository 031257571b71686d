#include "bench.h"

#include <latjit/error.h>
#include <latjit/geometry.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <map>
#include <utility>

#include "../lattice_option.h"
#include "benchmarks.h"
#include "runtime/profile/probes.h"
#include "runtime/profile/profile.h"

namespace latjit::cli {
namespace {

const Benchmark* lastBenchmark = nullptr;

std::map<std::string, const Benchmark*> benchmarks() {
  std::map<std::string, const Benchmark*> byName;
  for (const Benchmark* b = lastBenchmark; b != nullptr; b = b->next) byName[b->name] = b;
  return byName;
}

}  // namespace

const Benchmark& checkedBenchmark(const BenchOptions& options) {
  const Benchmark* const found = benchmarks()[options.name];
  if (found == nullptr) {
    throw Error(fmt::format("there is no benchmark \"{}\". The choices:\n{}", options.name,
                            benchmarkList()));
  }
  const auto refuse = [&](const char* option, const auto& value, const std::string& choices) {
    throw Error(
        fmt::format("bench {} was given {} {}: it takes {}", options.name, option, value, choices));
  };
  const bool staggered = found->options == Benchmark::kStaggeredStorage;
  const bool anyStorage = staggered || found->options == Benchmark::kAnyStorage;
  std::vector<std::string> precisions{"double"};
  if (found->options >= Benchmark::kDoubleOrSingle) precisions.emplace_back("single");
  if (anyStorage) precisions.emplace_back("half");
  const std::vector<int> reals = staggered    ? std::vector{18, 14, 13}
                                 : anyStorage ? std::vector{18, 12, 8}
                                              : std::vector{18};
  const auto require = [&](const char* option, const auto& value, const auto& choices) {
    if (std::ranges::count(choices, value) == 0)
      refuse(option, value, fmt::format("{}", fmt::join(choices, " or ")));
  };
  require("--precision", options.precision, precisions);
  require("--reconstruct", options.reconstruct, reals);
  const bool batches = anyStorage || found->options == Benchmark::kBatches;
  if (options.rightHandSides != 1 && !(batches && options.rightHandSides > 1)) {
    refuse("--rhs", options.rightHandSides, batches ? "1 or more" : "1");
  }
  if (!options.profileFile.empty() && found->options != Benchmark::kWholeJob)
    refuse("--save-profile", options.profileFile, "none; set LATJIT_PROFILE instead");
  if (options.gluons && options.name != "gluons") refuse("--gluons", *options.gluons, "none");
  const bool lightQuarks = options.name.starts_with("multigrid");
  if (options.kappa && !lightQuarks) refuse("--kappa", *options.kappa, "none");
  if (!options.gaugeFile.empty() && !lightQuarks) refuse("--gauge", options.gaugeFile, "none");
  if (!options.output.empty() && options.name != "machine" && options.name != "scaling")
    refuse("--output", options.output, "none");
  return *found;
}

Benchmark::Benchmark(const char* name, Run run, Options options, const char* summary) noexcept
    : name(name),
      run(run),
      options(options),
      summary(summary),
      next(std::exchange(lastBenchmark, this)) {}

Precision precisionOf(const BenchOptions& options) {
  if (options.precision == "double") return Precision::Double;
  return options.precision == "single" ? Precision::Single : Precision::Half;
}

void requireEvenExtents(const BenchOptions& options) {
  if (std::ranges::all_of(defaultGeometry().extents(), [](int extent) { return extent % 2 == 0; }))
    return;
  throw Error(fmt::format(
      "bench {} was given --lattice {}: an operator between parities needs even extents",
      options.name, options.lattice));
}

std::string benchmarkList() {
  std::vector<std::string> lines;
  for (const auto& [name, benchmark] : benchmarks()) {
    lines.push_back(fmt::format("  {:<17}{}", name, benchmark->summary));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

void bench(const BenchOptions& options) {
  const Benchmark& benchmark = checkedBenchmark(options);
  const std::array<int, 4> extents = parseLattice(options.lattice);
  setDefaultGeometry(Geometry({extents.begin(), extents.end()}));

  Report report;
  report.addText("name", benchmark.name);
  report.addText("backend", nameOf(defaultBackend()));
  report.addText("lattice", fmt::format("{}", fmt::join(extents, "x")));
  report.addText("precision", options.precision);
  report.add("ranks", Ranks::count());
  report.copyRate = measureCopyRate();
  Ranks::barrier();
  report.peakFlops = detail::measurePeakFlops(
      defaultBackend(), options.precision == "double" ? detail::Word::F64 : detail::Word::F32);
  if (report.peakFlops) report.peakFlops = sumOverRanks(*report.peakFlops);
  benchmark.run(options, report);
  std::cout << (options.json ? report.json() : report.table()) << std::flush;
  if (!options.profileFile.empty() && Ranks::primary()) detail::writeProfile(options.profileFile);
}

}  // namespace latjit::cli
