#include "subjects.h"

#include <latjit/error.h>
#include <latjit/io/suggestion.h>
#include <latjit/options.h>

#include <algorithm>
#include <optional>

#include "../bench/benchmarks.h"
#include "../lattice_option.h"
#include "json_file.h"
#include "model.h"
#include "runtime/profile/profile.h"

namespace latjit::cli {
namespace {

constexpr int kMostModelVectors = 256;

constexpr std::array kSubjects{
    Subject{"copy", "a call", Extent::WholeCall, false},
    Subject{"axpy", "a call", Extent::WholeCall, false},
    Subject{"dslash", "a call"},
    Subject{"clover-operator", "a call"},
    Subject{"hisq", "a call"},
    Subject{"cg", "an iteration", Extent::OneIteration},
    Subject{"bicgstab", "an iteration", Extent::OneIteration},
    Subject{"hisq-cg", "a vector and iteration", Extent::OneIteration, true, true},
    Subject{"halo", "a call"},
    Subject{"clover", "a call"},
    Subject{"stout", "a call", Extent::WholeCall, false},
    Subject{"smear", "a call", Extent::WholeCall, false},
    Subject{"gauge-force", "a call", Extent::WholeCall, false},
    Subject{"hisq-links", "a call"},
};

std::vector<std::string_view> subjectNames() {
  std::vector<std::string_view> names(kSubjects.size());
  std::ranges::transform(kSubjects, names.begin(), &Subject::name);
  return names;
}

/// -geom describes the machine that is predicted, and must not reach a benchmark's own lattices.
Report runBenchmark(const BenchOptions& options, const Geometry& geometry) {
  Options settings = latjit::options();
  settings.grid.clear();
  setOptions(settings);
  setDefaultGeometry(geometry);
  Report report;
  report.copyRate = 1;  // the roof is not used
  checkedBenchmark(options).run(options, report);
  return report;
}

}  // namespace

std::string modelNames() { return fmt::format("{}", fmt::join(subjectNames(), ", ")); }

const Subject& checkedSubject(const BenchOptions& options) {
  const auto* const subject = std::ranges::find(kSubjects, options.name, &Subject::name);
  if (subject == kSubjects.end()) {
    throw Error(fmt::format("model: expected --profile FILE or a name ({} or main), found {}{}",
                            modelNames(), options.name.empty() ? "none" : excerpt(options.name),
                            suggestion(options.name, subjectNames())));
  }
  checkedBenchmark(options);
  if (options.rightHandSides > kMostModelVectors) {
    throw Error(fmt::format("model was given --rhs {}: it takes at most {}", options.rightHandSides,
                            kMostModelVectors));
  }
  const auto isOdd = [](int extent) { return extent % 2 != 0; };
  if (subject->evenExtents && std::ranges::any_of(parseLattice(options.lattice), isOdd)) {
    throw Error(fmt::format("model {} was given --lattice {}: it needs even extents", options.name,
                            options.lattice));
  }
  return *subject;
}

std::vector<BenchOptions> mainKernels(const std::string& lattice) {
  return {{"copy", lattice},
          {"axpy", lattice},
          {"dslash", lattice},
          {"dslash", lattice, "single"},
          {"dslash", lattice, "half", 12},
          {"hisq", lattice, "single", 13},
          {"clover-operator", lattice, "single", 12},
          {"cg", lattice, "single", 12},
          {"bicgstab", lattice, "single", 12},
          {"halo", lattice}};
}

/// The first call that the benchmark times is the one that it reports.
Workload countBenchmark(const BenchOptions& options) {
  const Extent extent = checkedSubject(options).extent;
  std::optional<Workload> workload;
  standInForTiming = [&](const std::function<void()>& call) {
    constexpr Timing kUnused{1, 0, 0, 0};
    call();
    if (workload) return kUnused;
    detail::counters().workingSet = 0;
    workload = countWorkload(call, extent);
    workload->footprint =
        std::max(workload->workingSet, static_cast<double>(statistics().workingSet) /
                                           static_cast<double>(defaultGeometry().volume()));
    return kUnused;
  };
  const std::shared_ptr<void> restore(nullptr, [](void*) { standInForTiming = nullptr; });
  runBenchmark(options, Geometry({4, 4, 4, 8}, defaultBackend(), {.replicated = true}));
  return workload.value();
}

double measureBenchmark(const BenchOptions& options, const Box& grid) {
  const Box lattice = parseLattice(options.lattice);
  const Geometry geometry({lattice.begin(), lattice.end()}, defaultBackend(),
                          {.grid = {grid.begin(), grid.end()}});
  return Json::parse(runBenchmark(options, geometry).json())["seconds"];
}

}  // namespace latjit::cli
