// The `chroma` program: the lattice, the seed, the gauge field and then each measurement once.
#include <fmt/format.h>
#include <latjit/chroma/run.h>
#include <latjit/io/parallel.h>
#include <latjit/ranks.h>

#include <chrono>
#include <ostream>

#include "common_groups.h"
#include "configuration.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

PerDirection readExtents(const XmlElement& nrow) {
  constexpr int kMaxExtent = 16384;
  return readFour(nrow, 1, {kMaxExtent, kMaxExtent, kMaxExtent, kMaxExtent});
}

std::optional<Seed> readSeed(const XmlElement& root) {
  const auto group = root.optionalChild("RNG");
  if (!group) return {};
  const XmlElement element = group->child("Seed");
  const Seed seed = Seed::fromLimbs(readFour(element, 0, {4095, 4095, 4095, 2047}));
  if (seed.state() == 0) element.fail("the generator never leaves the seed 0; choose another");
  return seed;
}

/// Reports each step on the terminal as it happens, and keeps its time for the log.
class Progress {
 public:
  Progress(std::ostream& out, std::size_t steps) : out_(out), steps_(steps) {
    log_.push("chroma");
    log_.push("Steps");
  }

  /// `action` returns a few words on its result.
  void step(const std::string& name, const std::function<std::string()>& action) {
    const auto start = std::chrono::steady_clock::now();
    const std::string summary = action();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (Ranks::primary()) {
      out_ << fmt::format("[{}/{}] {}: {} ({:.2f} s)\n", ++done_, steps_, name, summary,
                          time.count())
           << std::flush;
    }
    log_.push("elem");
    log_.write("Name", name);
    log_.write("summary", summary);
    log_.write("seconds", time.count());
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
  const XmlElement root = shareXmlFile(paths.input);
  if (root.name() != "chroma") {
    root.fail(fmt::format("expected the root element <chroma>, found <{}>", root.name()));
  }
  JobFiles files;
  files.addInput(paths.input, "the input");
  files.addOutput(paths.output, "the output");
  if (!paths.log.empty()) files.addOutput(paths.log, "the log");

  Warnings warnings;
  const XmlElement nrow = root.child("Param/nrow");
  const PerDirection extents = readExtents(nrow);
  Layout::setLattSize(std::vector(extents.begin(), extents.end()));
  blaming(nrow, Layout::create);
  const std::optional<Seed> seed = readSeed(root);
  const Configuration configuration =
      readConfiguration(root.child("Cfg"), extents, files, warnings);
  const auto gauge = std::make_shared<GaugeObject>(GaugeObject{configuration.record});
  NamedObjects objects(gauge);
  Job job{extents, objects, files, warnings};
  const auto measurements = readMeasurements(root.child("Param/InlineMeasurements"), job);
  warnings.flush(warningsOut);

  if (seed) RNG::setrn(*seed);
  XmlWriter xml;
  xml.push("chroma");
  xml.push("Input");
  xml.embed(root);
  xml.pop();
  writeProgramInfo(xml);
  writeRandomState(xml);

  Progress progress(out, measurements.size() + 1);
  progress.step("Cfg", [&] {
    gauge->fill(configuration.make());
    return fmt::format("{}, {} on {}", configuration.name, fmt::join(extents, "x"),
                       nameOf(defaultGeometry().backend()));
  });
  warnings.flush(warningsOut);
  writeConfigInfo(xml, gauge->record);
  writeObservables(xml, gauge->observables);

  xml.push("InlineObservables");
  for (const Measurement& measurement : measurements) {
    xml.push("elem");
    progress.step(measurement.name, [&] { return measurement.run(xml); });
    warnings.flush(warningsOut);
    xml.pop();
  }
  xml.pop();
  xml.pop();
  Ranks::onFirst([&] { xml.save(paths.output); });
  if (!paths.log.empty()) progress.saveLog(paths.log, warnings);
}

}  // namespace
}  // namespace latjit::detail::chroma

void latjit::runChroma(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings) {
  detail::chroma::run(files, progress, warnings);
}
