#include "bench.h"

#include <latjit/error.h>
#include <latjit/geometry.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "../lattice_option.h"
#include "benchmarks.h"
#include "runtime/probes.h"

namespace latjit::cli {
namespace {

struct Benchmark {
  const char* name;
  void (*run)(const BenchOptions&, Report&);
  bool hasPrecisions;
  bool hasStorageOptions;  // half precision, compressed links and several right-hand sides
  const char* summary;
};

constexpr std::array kBenchmarks{
    Benchmark{"copy", benchCopy, true, false, "a kernel that reads one fermion and writes another"},
    Benchmark{"transfer", benchTransfer, false, false, "pinned copies to and from the device"},
    Benchmark{"dslash", benchDslash, true, true, "the Wilson hopping term onto one parity"},
    Benchmark{"halo", benchHalo, true, false, "the same, exchanging with itself in time"},
    Benchmark{"cg", benchCg, false, false, "an iteration on the even-odd clover operator"},
    Benchmark{"bicgstab", benchBicgstab, false, false, "likewise"},
    Benchmark{"nesting", benchNesting, false, false,
              "ten Laplacians in one expression, against ten statements"},
    Benchmark{"statement", benchStatement, false, false,
              "what a warm statement costs the host; use --lattice 2x2x2x2"},
};

const Benchmark& checkedBenchmark(const BenchOptions& options) {
  const auto* const found = std::ranges::find_if(
      kBenchmarks, [&](const Benchmark& benchmark) { return options.name == benchmark.name; });
  if (found == kBenchmarks.end()) {
    throw Error(fmt::format("there is no benchmark \"{}\". The choices:\n{}", options.name,
                            benchmarkList()));
  }
  const auto refuse = [&](const char* option, const auto& value, const std::string& choices) {
    throw Error(
        fmt::format("bench {} was given {} {}: it takes {}", options.name, option, value, choices));
  };
  std::vector<std::string> precisions{"double"};
  if (found->hasPrecisions) precisions.emplace_back("single");
  if (found->hasStorageOptions) precisions.emplace_back("half");
  const std::vector<int> reals =
      found->hasStorageOptions ? std::vector{18, 12, 8} : std::vector{18};
  const auto require = [&](const char* option, const auto& value, const auto& choices) {
    if (std::ranges::count(choices, value) == 0)
      refuse(option, value, fmt::format("{}", fmt::join(choices, " or ")));
  };
  require("--precision", options.precision, precisions);
  require("--reconstruct", options.reconstruct, reals);
  if (options.rightHandSides != 1 && !(found->hasStorageOptions && options.rightHandSides > 1)) {
    refuse("--rhs", options.rightHandSides, found->hasStorageOptions ? "1 or more" : "1");
  }
  return *found;
}

}  // namespace

void requireEvenExtents(const BenchOptions& options) {
  if (std::ranges::all_of(defaultGeometry().extents(), [](int extent) { return extent % 2 == 0; }))
    return;
  throw Error(fmt::format(
      "bench {} was given --lattice {}: an operator between parities needs even extents",
      options.name, options.lattice));
}

std::string benchmarkList() {
  std::vector<std::string> lines;
  lines.reserve(kBenchmarks.size());
  for (const Benchmark& benchmark : kBenchmarks) {
    lines.push_back(fmt::format("  {:<11}{}", benchmark.name, benchmark.summary));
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
  std::cout << (options.json ? report.json() : report.table());
}

}  // namespace latjit::cli
