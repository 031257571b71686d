#include "measuring_job.h"

#include <fmt/format.h>
#include <latjit/ranks.h>

#include <ostream>

#include "boundary_input.h"
#include "colours.h"
#include "common_groups.h"
#include "ensemble/ensemble_outputs.h"
#include "stopwatch.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kDefaultSeed = 11;

/// Reports each step on the terminal as it happens, and keeps its time for the log.
class StepLog {
 public:
  StepLog(const MeasuringJob::Watch& watch, std::size_t steps) : watch_(watch), steps_(steps) {
    log_.push("chroma");
    log_.push("Steps");
  }

  /// `action` returns a few words on its result.
  void step(const std::string& name, const std::function<std::string()>& action) {
    if (watch_.beforeStep) watch_.beforeStep();
    const Stopwatch clock;
    const std::string summary = action();
    const double seconds = clock.seconds();
    ++done_;
    if (Ranks::primary() && seconds >= watch_.quietSeconds) {
      watch_.steps << fmt::format("[{}/{}] {}: {} ({:.2f} s)\n", done_, steps_, name, summary,
                                  seconds)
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
  const MeasuringJob::Watch& watch_;
  std::size_t steps_;
  std::size_t done_ = 0;
  XmlWriter log_;
};

std::vector<XmlElement> repeatedLists(const std::vector<XmlElement>& roots) {
  std::vector<XmlElement> lists;
  for (const XmlElement& root : std::span(roots).subspan(1))
    lists.push_back(root.child("Param/InlineMeasurements"));
  return lists;
}

}  // namespace

MeasuringJob::MeasuringJob(JobInput input, Warnings& warnings, JobFiles::Folders folders)
    : input_(std::move(input)),
      warnings_(warnings),
      files_(input_.paths, folders),
      output_(input_.paths.output, files_, input_.inEnsemble),
      arrays_(input_.paths.hdf5, files_),
      seed_(input_.roots[0].has("RNG") ? readSeed(input_.roots[0].child("RNG")) : kDefaultSeed),
      configuration_(readConfiguration(input_.roots[0].child("Cfg"), input_.extents, files_,
                                       warnings, input_.loader)),
      measurements_(input_.roots[0].child("Param/InlineMeasurements"), configuration_.record,
                    input_.extents, files_, warnings, InlineMeasurements::Updates::One,
                    configuration_.boundary, repeatedLists(input_.roots)) {
  const XmlElement& root = input_.roots[0];
  checkColours(root.child("Param/nrow"));  // so that they count as read
  checkUnread(root, warnings);
  warnOfMendedBoundaries(root, warnings);
}

std::string MeasuringJob::memory() const {
  return memoryReport(measurements_.memoryUses(), {}, groupOf(input_.roots[0]));
}

void MeasuringJob::run(const Watch& watch) {
  measurements_.copyTo(arrays_);
  RNG::setrn(seed_);
  XmlWriter xml;
  xml.push("chroma");
  if (input_.inEnsemble) xml.write(kStampTag, "", input_.stamp);
  xml.push("Input");
  xml.embed(input_.roots[0]);
  xml.pop();
  writeProgramInfo(xml);
  writeRandomState(xml);

  StepLog progress(watch, measurements_.all().size() + 1);
  AnyGaugeField u;
  progress.step("Cfg", [&] {
    u = configuration_.make();
    return fmt::format("{}, {} on {}", configuration_.name, fmt::join(input_.extents, "x"),
                       nameOf(defaultGeometry().backend()));
  });
  warnings_.flush(watch.warnings);
  writeConfigInfo(xml, configuration_.record);
  const GaugeObservables observables = gaugeObservables(u, configuration_.boundary);
  writeObservables(xml, observables);

  xml.push("InlineObservables");
  bool hasResults = false;
  const auto step = [&](const std::string& name, const auto& work) {
    progress.step(name, work);
    hasResults = true;
    warnings_.flush(watch.warnings);
    output_.keep(xml);
  };
  try {
    measurements_.run(std::exchange(u, {}), 0, xml, step, observables);
  } catch (const std::exception& error) {
    if (!hasResults) throw;
    const bool noMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string cause = noMemory ? "out of host memory" : error.what();
    const std::string kept = output_.salvage(xml, cause);
    throw Error(cause + kept + (input_.inEnsemble ? "" : arrays_.salvage()));
  }
  xml.pop();
  xml.pop();
  // In an ensemble the XML comes last, since it says that all is finished.
  if (!input_.inEnsemble) output_.finish(xml);
  arrays_.finish(input_.stamp);
  if (!input_.paths.log.empty()) progress.saveLog(input_.paths.log, warnings_);
  if (input_.inEnsemble) output_.finish(xml);
}

}  // namespace latjit::detail::chroma
