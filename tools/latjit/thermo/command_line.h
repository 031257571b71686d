// The flags of `latjit thermo`. Only main.cpp includes this, so that CLI11 is compiled once.
#pragma once

#include <latjit/ranks.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "thermo.h"

namespace latjit::cli {

inline void addThermoQuark(CLI::App& command, ThermoQuarkOptions& options) {
  command.add_option("--action", options.action, "The quarks")
      ->check(CLI::IsMember({"hisq", "naive"}))
      ->capture_default_str();
  command.add_option("--naik-epsilon", options.naikEpsilon, "For heavy HISQ quarks")
      ->capture_default_str();
  command.add_option("--lattice", options.lattice,
                     "The extents, as 8x8x8x4; for `unit`, and files that do not state them");
}

inline void addThermoMeasure(CLI::App& thermo) {
  CLI::App& command = *thermo.add_subcommand(
      "measure", "Estimate traces on configurations; the same command resumes after a kill");
  const auto options = std::make_shared<ThermoMeasureOptions>();
  command.callback([options] { thermoMeasure(*options); });
  ThermoParams& params = options->params;
  command.add_option("files", options->files, "Gauge files, or `unit` for free quarks");
  command.add_option("--list", options->list, "A text file that names more, one a line");
  command.add_option("-o,--output", options->folder, "The run's folder")->required();
  command.add_option("--mass-light", params.masses[0], "Of u and d")->required();
  command.add_option("--mass-strange", params.masses[1], "Of s")->required();
  addThermoQuark(command, options->quark);
  command.add_option("--order", params.order, "The highest derivative: 2, 4, 6 or 8")
      ->capture_default_str();
  command.add_option("--noise", options->noise, "The sources; a basis gives exact traces")
      ->check(CLI::IsMember({"z2", "z4", "gaussian", "basis"}))
      ->capture_default_str();
  command.add_option("--vectors", options->vectors, "For each configuration; 1500 by default");
  command.add_option("--seed", params.seed, "Of the noise")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str();
  command.add_option("--tolerance", options->tolerance,
                     "Of the solves; by default 1e-8, and 1e-11 with a basis");
  command.add_option("--precision", options->precision, "Of the solver's iterations")
      ->check(CLI::IsMember({"mixed", "double"}))
      ->capture_default_str();
  command.add_option("--deflate", options->deflation, "Deflate with this many of the lowest modes");
  command.add_option("--max-iterations", options->maxIterations, "Of a solve; 20000 by default");
  command.add_option("--batch", options->batch,
                     "Vectors solved together; by default 16, or what fits the pool");
  command.add_option("--save-seconds", options->saveSeconds, "Time between saves; 10 by default");
  command.footer(
      "Example: latjit thermo measure cfg.*.lime -o b600 --mass-light 0.00565 --mass-strange "
      "0.113");
}

inline void addThermoAnalyse(CLI::App& thermo) {
  CLI::App& command = *thermo.add_subcommand(
      "analyse", "Form susceptibilities and ratios, and solve for the freeze-out point");
  const auto options = std::make_shared<ThermoAnalyseOptions>();
  command.callback([options] { Ranks::onFirst([&] { thermoAnalyse(*options); }); });
  command.add_option("runs", options->folders, "Folders that `measure` wrote")->required();
  command.add_option("--bin", options->params.bin, "Configurations in a jackknife bin")
      ->capture_default_str();
  command.add_option("--skip", options->skip, "Configurations to leave out at each run's start")
      ->capture_default_str();
  command.add_option("--charge-ratio", options->params.chargeRatio, "n_Q / n_B")
      ->capture_default_str();
  const auto addList = [&](const char* flag, std::vector<double>& values, const char* help) {
    return command.add_option(flag, values, help)->delimiter(',')->allow_extra_args(false);
  };
  addList("--temperature", options->temperatures, "Of each run in MeV, as 150,160,170")
      ->excludes(addList("--beta", options->betas, "Of each run, for the HISQ/tree scale"));
  CLI::Option* r12 = addList("--r12", options->r12, "Measured M_Q / sigma_Q^2, as VALUE[,ERROR]");
  CLI::Option* r31 = addList("--r31", options->r31, "Measured S_Q sigma_Q^3 / M_Q, likewise");
  r12->needs(r31->needs(r12));
  command.add_option("-o,--output", options->output, "Also write JSON here, for `latjit plot`");
  command.add_flag("--json", options->json, "Print one JSON object");
  command.footer(
      "Example: latjit thermo analyse b590 b600 --beta 5.9,6.0 --r12 0.03 --r31 1.1,0.1 -o "
      "hot.json");
}

inline void addThermoPion(CLI::App& thermo) {
  CLI::App& command = *thermo.add_subcommand("pion", "The Goldstone pion from a point source");
  const auto options = std::make_shared<ThermoPionOptions>();
  command.callback([options] { thermoPion(*options); });
  command.add_option("file", options->file, "A gauge file, or `unit` for free quarks")->required();
  command.add_option("--mass", options->mass, "Of the quark")->required();
  addThermoQuark(command, options->quark);
  command.add_option("--source", options->source, "X Y Z T; the origin by default");
  command.add_flag("--json", options->json, "Print one JSON object");
  command.footer("Example: latjit thermo pion config.lat --mass 0.05 --json");
}

inline void addThermo(CLI::App& app) {
  CLI::App& thermo =
      *app.add_subcommand("thermo", "Fluctuations of conserved charges, with staggered quarks");
  thermo.require_subcommand(1)->footer("Example: latjit thermo analyse b600 --json");
  addThermoMeasure(thermo);
  addThermoAnalyse(thermo);
  addThermoPion(thermo);
}

}  // namespace latjit::cli
