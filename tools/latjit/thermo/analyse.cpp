// `latjit thermo analyse`.
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/output_file.h>

#include <cmath>
#include <iostream>

#include "report.h"
#include "thermo.h"

namespace latjit::cli {
namespace {

void checkAnalyseOptions(const ThermoAnalyseOptions& options) {
  const std::size_t given = options.temperatures.size() + options.betas.size();
  if ((given > 0 || !options.r12.empty()) && given != options.folders.size()) {
    throw Error(
        fmt::format("expected a --temperature or a --beta for each of the {} runs, found "
                    "{}; separate them by commas",
                    options.folders.size(), given));
  }
  for (const double temperature : options.temperatures) {
    if (!(temperature > 0) || !std::isfinite(temperature))
      throw Error(fmt::format("a temperature must be positive and finite, found {}", temperature));
  }
  if (options.r12.size() > 2 || options.r31.size() > 2)
    throw Error("--r12 and --r31 each take a value, and perhaps a comma and its error");
  if (options.skip < 0)
    throw Error(fmt::format("--skip must be 0 or more, found {}", options.skip));
  if (options.output) checkWritable(*options.output);
}

AnalysedRun analyseFolder(const ThermoAnalyseOptions& options, std::size_t index) {
  AnalysedRun run{options.folders[index], {}, {}};
  const std::vector<std::string> names = savedConfigurations(run.folder);
  const int count = static_cast<int>(names.size()) - options.skip;
  if (count < 1) {
    throw Error(
        fmt::format("{}: expected estimates on more than {} configurations, found {}; "
                    "`latjit thermo measure` makes them",
                    run.folder, options.skip, names.size()));
  }
  const auto read = [&](int i) { return loadEstimates(run.folder, names[options.skip + i]); };
  run.results = analyseEstimates(count, read, options.params);
  for (const std::string& name : run.results.unfinished) {
    std::cerr << fmt::format("latjit: warning: {}: {} is left out, as it has too few vectors\n",
                             run.folder, name);
  }
  if (!options.temperatures.empty()) run.temperature = options.temperatures[index];
  if (!options.betas.empty())
    run.temperature = hisqTreeTemperature(options.betas[index], run.results.lattice[3]);
  return run;
}

ThermoReport::Comparison compareWithExperiment(const ThermoAnalyseOptions& options,
                                               const std::vector<AnalysedRun>& runs) {
  std::map<double, Susceptibilities::Group> byTemperature;
  for (const AnalysedRun& run : runs) {
    if (!byTemperature.emplace(*run.temperature, run.results.neutral).second)
      throw Error(fmt::format("two runs are at T = {}; leave one out", *run.temperature));
  }
  const auto measured = [](const std::vector<double>& given) {
    return WithError{given[0], given.size() > 1 ? given[1] : 0};
  };
  const WithError r12 = measured(options.r12), r31 = measured(options.r31);
  return {r12, r31, solveFreezeOut(byTemperature, r12, r31)};
}

}  // namespace

void thermoAnalyse(const ThermoAnalyseOptions& options) {
  checkAnalyseOptions(options);
  ThermoReport report{options.params, {}, {}};
  for (std::size_t i = 0; i < options.folders.size(); ++i)
    report.runs.push_back(analyseFolder(options, i));
  if (!options.r12.empty()) report.freezeOut = compareWithExperiment(options, report.runs);
  if (options.output) writeWholeFile(*options.output, thermoJson(report));
  std::cout << (options.json ? thermoJson(report) : thermoTable(report));
}

}  // namespace latjit::cli
