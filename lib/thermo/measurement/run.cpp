// The loop over configurations and batches. All that can be checked is checked before any work.
// Only the first rank reads and writes estimates.
#include <fmt/format.h>
#include <latjit/detail/job_scope.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge/su3.h>
#include <latjit/gauge_files/load.h>
#include <latjit/io/output_file.h>
#include <latjit/io/parallel.h>
#include <latjit/memory.h>
#include <latjit/progress.h>
#include <latjit/ranks.h>
#include <latjit/thermo/measure.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>
#include <utility>

#include "../digest.h"

namespace latjit {
namespace {

constexpr std::string_view kUnitField = "unit";
constexpr int kMaxVectors = 1 << 20;
constexpr int kMaxBatch = 1024;
constexpr int kMembersOfKernel = 16;

/// All that is known of a configuration before its links are read.
Estimates describeField(const std::string& file, const std::optional<GaugeDims>& lattice) {
  Estimates field;
  field.name = std::filesystem::path(file).filename();
  if (file == kUnitField) {
    if (!lattice) throw Error("unit links need their extents; add --lattice, as in 8x8x8x4");
    field.lattice = *lattice;
  } else {
    const GaugeHeader header = shareGaugeHeader(file, lattice);
    field.lattice = header.dims;
    field.checksum = checksumText(header);
    field.linkTrace = header.linkTrace;
  }
  if (std::ranges::any_of(field.lattice, [](int extent) { return extent % 2 != 0; })) {
    throw Error(fmt::format("{}: staggered quarks need even extents, found {}", file,
                            fmt::join(field.lattice, "x")));
  }
  return field;
}

Geometry geometryFor(const Estimates& field) {
  return Geometry(std::vector(field.lattice.begin(), field.lattice.end()));
}

GaugeField unitaryLinks(const std::string& file, const Geometry& geometry) {
  if (file == kUnitField) return startingField(GaugeStart::Unit, geometry);
  LoadedGaugeField loaded = loadGaugeField(file, geometry);
  if (loaded.warning && Ranks::primary())
    std::cerr << "latjit: warning: " << *loaded.warning << '\n';
  for (LatticeColorMatrix& link : loaded.links) {
    link = transpose(link);
    reunitarise(link);
    link = transpose(link);
  }
  return loaded.links;
}

void checkRun(const ThermoRun& run) {
  checkParams(run.params);
  if (run.files.empty()) throw Error("no gauge files were given");
  if (run.params.sources != Sources::Basis &&
      (run.vectors < run.params.order || run.vectors > kMaxVectors)) {
    throw Error(
        fmt::format("unbiased products of order {0} need from {0} to {1} vectors, found {2}",
                    run.params.order, kMaxVectors, run.vectors));
  }
  if (run.batch < 0 || run.batch > kMaxBatch)
    throw Error(fmt::format("a batch has at most {} vectors, found {}", kMaxBatch, run.batch));
  if (!(run.saveSeconds >= 0))
    throw Error(fmt::format("the time between saves must be 0 or more, found {}", run.saveSeconds));
}

/// The most vectors, up to what one kernel takes, for which nothing is spilled on any rank.
int batchForPool(const ThermoRun& run, const Geometry& geometry) {
  // Bytes a site. Two kinds of links in two precisions stay, and the modes hold one parity. A
  // source has its derivatives, the next right-hand side, the solver's vectors and the densities.
  constexpr double kLinks = 2 * 1.5 * Nd * sizeof(ColorMatrix), kVector = sizeof(ColorVector);
  const double shared = kLinks + run.solving.deflation * kVector / 2;
  const double each = (run.params.order + 7) * kVector + 2 * (run.params.order + 1) * sizeof(Real);
  const double room =
      static_cast<double>(deviceMemory(geometry)) / static_cast<double>(geometry.localVolume());
  return static_cast<int>(std::clamp<double>((room - shared) / each, 1, kMembersOfKernel));
}

struct PlannedField {
  std::string file;
  Estimates described;
  int saved = 0;
  bool sameChecksum = false;
};

std::vector<PlannedField> planRun(const ThermoRun& run) {
  std::vector<PlannedField> plan;
  std::set<std::string> names;
  for (const std::string& file : run.files) {
    Estimates field = describeField(file, run.lattice);
    field.params = run.params;
    if (!names.insert(field.name).second) {
      throw Error(
          fmt::format("two gauge files are named {}; name each once, and give those of "
                      "different streams links with different names",
                      field.name));
    }
    if (!plan.empty() && field.lattice != plan[0].described.lattice) {
      throw Error(fmt::format("{} has the lattice {}, but {} has {}; a run has one lattice", file,
                              fmt::join(field.lattice, "x"), plan[0].file,
                              fmt::join(plan[0].described.lattice, "x")));
    }
    plan.push_back({file, std::move(field)});
  }
  return plan;
}

/// The names in the folder, whose run must be that of `field`.
std::vector<std::string> savedInSameRun(const std::string& folder, const Estimates& field) {
  std::vector<std::string> saved = savedConfigurations(folder);
  if (!saved.empty()) checkSameRun(loadEstimates(folder, saved[0]), field);
  return saved;
}

/// Makes the folder if need be, and finds how far each configuration has come.
void openFolder(const std::string& folder, std::vector<PlannedField>& plan) {
  Ranks::onFirst([&] {
    std::error_code fault;
    std::filesystem::create_directories(folder, fault);
    if (fault) throw Error(fmt::format("{}: cannot make the folder: {}", folder, fault.message()));
    checkWritable(std::filesystem::path(folder) / plan[0].described.name += ".new");
    const std::vector<std::string> saved = savedInSameRun(folder, plan[0].described);
    const std::set<std::string> names(saved.begin(), saved.end());
    for (PlannedField& field : plan) {
      if (!names.contains(field.described.name)) continue;
      const Estimates old = loadEstimates(folder, field.described.name);
      checkSameRun(old, field.described);
      field.saved = static_cast<int>(old.vectors.size());
      // NERSC's sum misses changes of sign, which the link trace in its header shows.
      const std::optional<double> trace = field.described.linkTrace;
      field.sameChecksum = !old.checksum.empty() && old.checksum == field.described.checksum &&
                           (!trace || std::abs(old.linkTrace.value_or(*trace) - *trace) < 1e-5);
    }
  });
  for (PlannedField& field : plan) {
    Ranks::broadcast(&field.saved, sizeof field.saved);
    Ranks::broadcast(&field.sameChecksum, sizeof field.sameChecksum);
  }
}

/// What is saved of a field, which must be the one that was measured before.
Estimates resumeField(const ThermoRun& run, const PlannedField& field, const GaugeField& u) {
  Estimates estimates = field.described;
  estimates.plaquette = plaquettes(u).mean;
  estimates.linkTrace = linkTrace(u);
  Ranks::onFirst([&] {
    if (field.saved == 0) return;
    Estimates old = loadEstimates(run.folder, estimates.name);
    checkSameField(old, estimates);
    if (std::ssize(old.vectors) < field.saved) {
      throw Error(
          fmt::format("{} had {} vectors of {} when the job began, and has {} now; start "
                      "the job again",
                      run.folder, field.saved, old.name, old.vectors.size()));
    }
    old.vectors.resize(field.saved);  // another job may have added some
    estimates.vectors = std::move(old.vectors);
  });
  return estimates;
}

/// Differs between the configurations of a run, also after a rejected trajectory, and between runs.
std::uint64_t noiseKey(const Estimates& field) {
  const auto plaquette = static_cast<std::uint64_t>(std::llround(1e6 * field.plaquette));
  return detail::Digest().add(field.params.seed).add(plaquette).add(field.name).value();
}

void measureField(const ThermoRun& run, const PlannedField& field, const Geometry& geometry,
                  int vectors, Progress& progress, bool& hasSaved) {
  GaugeField u = unitaryLinks(field.file, geometry);
  Estimates estimates = resumeField(run, field, u);
  if (field.saved >= vectors) return;
  const TraceEstimator estimate = traceEstimator(u, run.params, run.solving);
  u = GaugeField();

  const int batch = run.batch > 0 ? run.batch : batchForPool(run, geometry);
  auto lastSave = Progress::Clock::now();
  for (int first = field.saved; first < vectors; first += batch) {
    const int count = std::min(batch, vectors - first);
    const std::vector<TraceEstimate> more =
        estimate(thermoSources(geometry, run.params.sources, noiseKey(estimates), first, count));
    Ranks::onFirst([&] {
      estimates.vectors.insert(estimates.vectors.end(), more.begin(), more.end());
      const std::chrono::duration<double> unsaved = Progress::Clock::now() - lastSave;
      if (first + count < vectors && unsaved.count() < run.saveSeconds) return;
      // Another run may have begun in the folder while it was still empty.
      if (!std::exchange(hasSaved, true)) savedInSameRun(run.folder, estimates);
      saveEstimates(run.folder, estimates);
      lastSave = Progress::Clock::now();
    });
    progress.advance(count);
  }
}

}  // namespace

GaugeField loadThermoField(const std::string& file, const std::optional<GaugeDims>& lattice) {
  return unitaryLinks(file, geometryFor(describeField(file, lattice)));
}

void measureRun(const ThermoRun& run, std::ostream& log) {
  const detail::JobScope job;
  checkRun(run);
  std::vector<PlannedField> plan = planRun(run);
  const Estimates& first = plan[0].described;
  const Geometry geometry = geometryFor(first);
  const bool exact = run.params.sources == Sources::Basis;
  if (exact && first.basisSize() > kMaxVectors) {
    throw Error(
        fmt::format("a basis on this lattice has {} vectors, and at most {} are allowed; "
                    "use noise",
                    first.basisSize(), kMaxVectors));
  }
  const int vectors = exact ? static_cast<int>(first.basisSize()) : run.vectors;
  openFolder(run.folder, plan);

  std::int64_t missing = 0;
  for (const PlannedField& field : plan) missing += std::max(vectors - field.saved, 0);
  Progress progress("thermo vectors", missing);
  bool hasSaved = false;
  for (const PlannedField& field : plan) {
    if (field.saved < vectors || !field.sameChecksum)
      measureField(run, field, geometry, vectors, progress, hasSaved);
    if (!Ranks::primary()) continue;
    log << fmt::format("{}: {} vectors, {} of them new\n", field.described.name,
                       std::max(vectors, field.saved), std::max(vectors - field.saved, 0))
        << std::flush;
  }
}

}  // namespace latjit
