// The `latjit` command line. Each command is a plain function in a file of its own; only this file
// includes CLI11, which is slow to compile. The exit status is 0 on success, 1 after a command has
// failed and 2 for a command line that cannot be used.
#include <latjit/error.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <memory>
#include <new>

#include "chroma.h"
#include "gauge_info.h"
#include "job_flags.h"

namespace latjit::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

/// Makes `command` call `run`, and returns the options that `run` will get.
template <class Options>
Options& attach(CLI::App& command, void (*run)(const Options&)) {
  const auto options = std::make_shared<Options>();
  command.callback([options, run] { run(*options); });
  return *options;
}

void addChroma(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("chroma", "Run the measurements of a Chroma input file");
  ChromaOptions& options = attach(command, chroma);
  command.add_option("-i,--chroma-i", options.input, "Input XML")->capture_default_str();
  command.add_option("-o,--chroma-o", options.output, "Output XML")->capture_default_str();
  command.add_option("-l,--chroma-l", options.log, "XML log of times and warnings");
  command.add_option("--chroma-cwd", options.folder,
                     "Or -cwd: the folder of those names that do not start with . or /");
  command.footer("Example: latjit chroma -i spectrum.ini.xml -o spectrum.out.xml");
}

void addGauge(CLI::App& app) {
  CLI::App& gauge = *app.add_subcommand("gauge", "Work with gauge files");
  gauge.require_subcommand(1)->footer("Example: latjit gauge info config.lime");
  CLI::App& command = *gauge.add_subcommand("info", "Verify a gauge file and describe it");
  GaugeInfoOptions& options = attach(command, gaugeInfo);
  command.add_option("file", options.file, "A MILC, ILDG, SciDAC or NERSC file")->required();
  command.add_option("--lattice", options.lattice,
                     "The extents, as 4x4x4x8; needed if the file does not state them");
  command.add_flag("--json", options.json, "Print one JSON object");
  command.footer("Example: latjit gauge info config.lime --json");
}

/// CLI11's message, or the choices if the words stop short of a command.
std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  if (!chosen.empty()) return explain(*chosen.front(), error);
  std::string choices;
  for (const CLI::App* command : app.get_subcommands({})) {
    choices += (choices.empty() ? "" : ", ") + command->get_name();
  }
  if (choices.empty()) return error.what();
  const std::vector<std::string> rest = app.remaining();
  return "expected a command (" + choices + "), found " +
         (rest.empty() ? "none" : "'" + rest.front() + "'");
}

int run(std::vector<std::string> words) {
  CLI::App app("Lattice field theory, compiled at run time", "latjit");
  app.set_version_flag("--version", "latjit " LATJIT_VERSION);
  addChroma(app);
  addGauge(app);
  app.require_subcommand(1);
  try {
    words = takeJobFlags(words);
    std::ranges::reverse(words);  // CLI11 takes them from the back
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::cerr << "latjit: " << explain(app, error) << "; see --help\n";
    return kBadUsage;
  }
  return 0;
}

}  // namespace
}  // namespace latjit::cli

int main(int argc, char** argv) {
  try {
    const int status = latjit::cli::run({argv + 1, argv + argc});
    if (!std::cout.flush()) throw latjit::Error("cannot write to the standard output");
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << "latjit: out of host memory; use a smaller lattice or a larger machine\n";
  } catch (const std::exception& error) {
    std::cerr << "latjit: " << error.what() << '\n';
  }
  return latjit::cli::kFailed;
}
