// `latjit thermo measure` and `latjit thermo pion`.
#include <fmt/format.h>
#include <latjit/ranks.h>
#include <latjit/thermo/measure.h>

#include <iostream>
#include <sstream>

#include "../json_text.h"
#include "../lattice_option.h"
#include "lib/io/input_file.h"
#include "lib/io/text.h"
#include "thermo.h"

namespace latjit::cli {
namespace {

std::optional<std::array<int, 4>> givenLattice(const ThermoQuarkOptions& quark) {
  return quark.lattice ? std::optional(parseLattice(*quark.lattice)) : std::nullopt;
}

std::string readList(const std::string& path) {
  constexpr std::size_t kMaxBytes = 16 << 20;
  std::string text = detail::readUpTo(path, kMaxBytes);
  if (text.size() >= kMaxBytes || text.find('\0') != std::string::npos)
    throw Error(path + ": expected a list of gauge files, as text of less than 16 MiB");
  return text;
}

/// Blank lines and those that begin with # are skipped.
std::vector<std::string> listedFiles(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = Ranks::fromFirst([&] { return readList(path); });
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::vector<std::string> files;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::string_view name = detail::trim(line);
    if (!name.empty() && name[0] != '#') files.emplace_back(name);
  }
  return files;
}

}  // namespace

void thermoMeasure(const ThermoMeasureOptions& options) {
  constexpr double kBasisTolerance = 1e-11;
  ThermoRun run{options.files, givenLattice(options.quark), options.folder, options.params, {}};
  if (options.list) {
    for (std::string& file : listedFiles(*options.list)) run.files.push_back(std::move(file));
  }
  run.params.hisq = options.quark.action == "hisq";
  run.params.naikEpsilon = options.quark.naikEpsilon;
  run.params.sources = sourcesNamed(options.noise);
  if (run.params.sources == Sources::Basis) {
    if (options.vectors) throw Error("a basis has its own number of vectors; leave out --vectors");
    run.params.tolerance = kBasisTolerance;
  }
  run.params.tolerance = options.tolerance.value_or(run.params.tolerance);
  run.solving.mixedPrecision = options.precision == "mixed";
  run.solving.deflation = options.deflation.value_or(run.solving.deflation);
  run.solving.maxIterations = options.maxIterations.value_or(run.solving.maxIterations);
  run.vectors = options.vectors.value_or(run.vectors);
  run.batch = options.batch.value_or(run.batch);
  run.saveSeconds = options.saveSeconds.value_or(run.saveSeconds);
  measureRun(run, std::cout);
}

void thermoPion(const ThermoPionOptions& options) {
  const ThermoQuarkOptions& quark = options.quark;
  const bool hisq = quark.action == "hisq";
  checkParams({hisq, {options.mass, options.mass}, quark.naikEpsilon});
  const StaggeredHopping<> d =
      staggeredHopping(loadThermoField(options.file, givenLattice(quark)),
                       {hisq ? StaggeredAction::Hisq : StaggeredAction::Naive, quark.naikEpsilon});
  const std::vector<double> correlator = goldstonePion(d, options.mass, options.source);
  if (!Ranks::primary()) return;
  if (options.json) {
    std::cout << jsonLine({{"action", quark.action},
                           {"mass", options.mass},
                           {"naik_epsilon", quark.naikEpsilon},
                           {"source", options.source},
                           {"correlator", correlator}});
    return;
  }
  std::cout << "   t  correlator\n";
  for (std::size_t t = 0; t < correlator.size(); ++t)
    std::cout << fmt::format("{:4}  {:.12e}\n", t, correlator[t]);
}

}  // namespace latjit::cli
