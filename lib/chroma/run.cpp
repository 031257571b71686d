// The `chroma` program: the lattice, the seed, the gauge field and then each measurement once.
#include <fmt/format.h>
#include <latjit/chroma/run.h>
#include <latjit/detail/job_scope.h>
#include <latjit/ranks.h>

#include <ostream>

#include "boundary_input.h"
#include "colours.h"
#include "common_groups.h"
#include "configuration.h"
#include "job_lattice.h"
#include "measurements.h"
#include "result_files.h"
#include "stopwatch.h"

namespace latjit::detail::chroma {
namespace {

/// Reports each step on the terminal as it happens, and keeps its time for the log.
class StepLog {
 public:
  StepLog(std::ostream& out, std::size_t steps) : out_(out), steps_(steps) {
    log_.push("chroma");
    log_.push("Steps");
  }

  /// `action` returns a few words on its result.
  void step(const std::string& name, const std::function<std::string()>& action) {
    const Stopwatch clock;
    const std::string summary = action();
    const double seconds = clock.seconds();
    if (Ranks::primary()) {
      out_ << fmt::format("[{}/{}] {}: {} ({:.2f} s)\n", ++done_, steps_, name, summary, seconds)
           << std::flush;
    }
    log_.push("elem");
    log_.write("Name", name);
    log_.write("summary", summary);
    log_.write("seconds", seconds);
    log_.pop();
  }

  void saveLog(const std::string& path, const Warnings& warnings) {
    log_.pop();
    log_.write("Warnings", warnings.all());
    log_.pop();
    Ranks::onFirst([&] { log_.save(path); });
  }

 private:
  std::ostream& out_;
  std::size_t steps_;
  std::size_t done_ = 0;
  XmlWriter log_;
};

void run(const ChromaFiles& paths, std::ostream& out, std::ostream& warningsOut) {
  const XmlElement root = readRoot(paths.input, "chroma");
  JobFiles files(paths);
  OutputXml output(paths.output, files);
  Hdf5Results arrays(paths.hdf5, files);

  Warnings warnings;
  const PerDirection extents = createLattice(root.child("Param/nrow"), paths);
  std::optional<Seed> seed;
  if (root.has("RNG")) seed = readSeed(root.child("RNG"));
  const Configuration configuration =
      readConfiguration(root.child("Cfg"), extents, files, warnings);
  InlineMeasurements measurements(root.child("Param/InlineMeasurements"), configuration.record,
                                  extents, files, warnings, InlineMeasurements::Updates::One,
                                  configuration.boundary);
  checkUnread(root, warnings);
  warnOfMendedBoundaries(root, warnings);
  warnings.flush(warningsOut);
  if (paths.checkOnly) {
    if (Ranks::primary())
      out << paths.input << " is valid\n"
          << memoryReport(measurements.memoryUses(), {}, groupOf(root));
    return;
  }
  measurements.copyTo(arrays);

  if (seed) RNG::setrn(*seed);
  XmlWriter xml;
  xml.push("chroma");
  xml.push("Input");
  xml.embed(root);
  xml.pop();
  writeProgramInfo(xml);
  writeRandomState(xml);

  StepLog progress(out, measurements.all().size() + 1);
  AnyGaugeField u;
  progress.step("Cfg", [&] {
    u = configuration.make();
    return fmt::format("{}, {} on {}", configuration.name, fmt::join(extents, "x"),
                       nameOf(defaultGeometry().backend()));
  });
  warnings.flush(warningsOut);
  writeConfigInfo(xml, configuration.record);
  writeObservables(xml, gaugeObservables(u, configuration.boundary));

  xml.push("InlineObservables");
  bool hasResults = false;
  try {
    measurements.run(std::exchange(u, {}), 0, xml, [&](const std::string& name, const auto& work) {
      progress.step(name, work);
      hasResults = true;
      warnings.flush(warningsOut);
      output.keep(xml);
    });
  } catch (const std::exception& error) {
    if (!hasResults) throw;
    const bool noMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string cause = noMemory ? "out of host memory" : error.what();
    const std::string kept = output.salvage(xml, cause);
    throw Error(cause + kept + arrays.salvage());
  }
  xml.pop();
  xml.pop();
  output.finish(xml);
  arrays.finish();
  if (!paths.log.empty()) progress.saveLog(paths.log, warnings);
}

}  // namespace
}  // namespace latjit::detail::chroma

void latjit::runChroma(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings) {
  const detail::JobScope job;
  detail::chroma::run(files, progress, warnings);
}
