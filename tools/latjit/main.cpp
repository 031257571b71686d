// The `latjit` command line. Each command is a plain function in a file of its own; only this file
// includes CLI11, which is slow to compile. The exit status is 0 on success, 1 after a command has
// failed and 2 for a command line that cannot be used.
#include <fmt/format.h>
#include <latjit/io/suggestion.h>
#include <latjit/ranks.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "bench/bench.h"
#include "cache/cache.h"
#include "gauge/convert.h"
#include "gauge/info.h"
#include "gluons/gluons.h"
#include "info/info.h"
#include "lib/chroma/command/command_line.h"
#include "lib/chroma/command/job_flags.h"
#include "lib/chroma/command/programs.h"
#include "model/model.h"
#include "python_command.h"
#include "thermo/command_line.h"

namespace latjit::cli {
namespace {

/// Makes `command` call `run`, and returns the options that `run` will get.
template <class Options>
Options& attach(CLI::App& command, void (*run)(const Options&)) {
  const auto options = std::make_shared<Options>();
  command.callback([options, run] { run(*options); });
  return *options;
}

/// The same for a command that the first rank runs alone.
template <class Options>
Options& attachToFirst(CLI::App& command, void (*run)(const Options&)) {
  const auto options = std::make_shared<Options>();
  command.callback([options, run] { Ranks::onFirst([&] { run(*options); }); });
  return *options;
}

constexpr const char* kGaugeFile = "An ILDG, SciDAC, NERSC, MILC, SZIN or openQCD file";
constexpr const char* kFileLattice =
    "The extents, as 4x4x4x8; needed if the file does not state them";

void addGaugeConvert(CLI::App& gauge) {
  CLI::App& command = *gauge.add_subcommand("convert", "Verify a gauge file and write it anew");
  GaugeConvertOptions& options = attach(command, gaugeConvert);
  command.add_option("input", options.input, kGaugeFile)->required();
  command.add_option("output", options.output, "The new file")->required();
  command.add_option("--format", options.format, "ildg, scidac, nersc, milc, szin or openqcd")
      ->required();
  command.add_option("--precision", options.precision,
                     "32 or single, 64 or double; by default the input's, if the format has it");
  command.add_option("--rows", options.rows, "Stored rows of a link: 3, or for NERSC 2")
      ->capture_default_str();
  command.add_option("--lattice", options.lattice, kFileLattice);
  command.footer("Example: latjit gauge convert config.lat config.lime --format ildg");
}

void addGauge(CLI::App& app) {
  CLI::App& gauge = *app.add_subcommand("gauge", "Work with gauge files");
  gauge.require_subcommand(1)->footer("Example: latjit gauge info config.lime");
  CLI::App& command = *gauge.add_subcommand("info", "Verify a gauge file and describe it");
  GaugeInfoOptions& options = attach(command, gaugeInfo);
  command.add_option("file", options.file, kGaugeFile)->required();
  command.add_option("--lattice", options.lattice, kFileLattice);
  command.add_flag("--json", options.json, "Print one JSON object");
  command.footer("Example: latjit gauge info config.lime --json");
  addGaugeConvert(gauge);
}

void addCacheCompile(CLI::App& cache) {
  CLI::App& command =
      *cache.add_subcommand("compile", "Compile every recorded kernel; needs no GPU");
  CacheCompileOptions& options = attachToFirst(command, cacheCompile);
  command
      .add_option("--target", options.targets, "Such as sm_80,sm_90, x86-64-v3, aarch64 or native")
      ->required()
      ->delimiter(',');
  command.add_option("--compiler", options.compiler, "For GPU targets")
      ->check(CLI::IsMember({"nvrtc", "llvm"}));
  command.add_option("--lattice", options.lattice,
                     "The extents, as 6x6x6x12; for speed, unless a rank's are multiples of 4");
  command.add_option("--geom", options.grid, "Or -geom: serve only this grid of ranks")
      ->expected(4)
      ->check(CLI::PositiveNumber);
  command.add_flag("--no-halos", options.noHalos, "Leave out what only several ranks need");
  command.add_option("--from", options.from,
                     "A folder where a job left the kernels that it missed");
  command.add_flag("--untuned", options.untuned, "Leave out the variants that the GPU tuner tries");
  command.add_option("-j,--jobs", options.jobs, "How many to compile at once")
      ->check(CLI::Range(1, 1024));
  command.footer("Example: latjit cache compile --target sm_80,sm_90");
}

void addCache(CLI::App& app) {
  CLI::App& cache = *app.add_subcommand("cache", "Work with the kernel cache in QDP_TEMP");
  cache.require_subcommand(1)->footer("Example: latjit cache compile --target sm_90");

  CLI::App& list = *cache.add_subcommand("list", "List the kernels and their variants");
  list.add_flag("--json", attachToFirst(list, cacheList).json, "Print one JSON object");
  list.footer("Example: latjit cache list --json");

  CLI::App& show =
      *cache.add_subcommand("show", "Print a kernel's formula, description and source");
  CacheShowOptions& shown = attachToFirst(show, cacheShow);
  show.add_option("id", shown.id, "The start of its id")->required();
  show.add_option("variant", shown.variant, "The start of a variant's name; all by default");
  show.footer("Example: latjit cache show 73c6e2 sm_90");

  addCacheCompile(cache);

  CLI::App& verify = *cache.add_subcommand("verify", "Check every kernel and tuning result");
  CacheVerifyOptions& verified = attachToFirst(verify, cacheVerify);
  verify.add_flag("--repair", verified.repair, "Remove what is damaged");
  verify.add_flag("--json", verified.json, "Print one JSON object");
  verify.footer("Example: latjit cache verify --repair");

  CLI::App& prune = *cache.add_subcommand("prune", "Shrink the cache, least useful files first");
  prune
      .add_option("--max-size", attachToFirst(prune, cachePrune).maxSize,
                  "In bytes, or with k, m, g or t")
      ->required();
  prune.footer("Example: latjit cache prune --max-size 500m");
}

void addInfo(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("info", "Show this machine's devices, compilers, transports and cache");
  command.add_flag("--json", attach(command, info).json, "Print one JSON object");
  command.footer("Example: latjit info --json");
}

void addGluons(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("gluons", "Find the cross section of gluon scattering by Monte Carlo");
  GluonsOptions& options = attach(command, gluons);
  ScatteringParams& params = options.params;
  const auto add = [&](const char* name, auto& value, const char* help) {
    return command.add_option(name, value, help)->capture_default_str();
  };
  add("--pdf", options.densities.set, "The folder of an LHAPDF6 set")->required();
  add("--member", options.densities.member, "Of that set");
  add("--gluons", params.gluons, "4 to 12, with the two that come in");
  add("--events", options.events, "How many to make, before the cuts");
  add("--energy", params.energy, "The collider's, in GeV");
  add("--pt-min", params.cuts.leastPt, "Each jet's least transverse momentum, in GeV");
  add("--eta-max", params.cuts.mostEta, "Each jet's largest |pseudorapidity|");
  add("--r-min", params.cuts.leastSeparation, "The least separation of two jets");
  add("--scale", options.scale, "Of density and coupling: GeV, HT, or such as HT/2");
  add("--alpha-s", params.coupling, "A fixed coupling, instead of the set's");
  add("--precision", options.precision, "Of momenta and amplitudes")
      ->check(CLI::IsMember({"double", "single"}));
  add("--seed", options.seed, "Runs with different seeds are independent");
  add("--bins", params.bins, "Of each histogram");
  add("--ht-end", params.mostHt, "Where the histogram of H_T ends, in GeV");
  add("--r-end", params.mostSeparation, "Where that of the least separation ends");
  add("-o,--output", options.output, "A file for the JSON, which `latjit plot` draws");
  command.add_flag("--json", options.json, "Print one JSON object");
  command.footer("Example: latjit gluons --gluons 5 --events 1e8 --pdf cteq6l1 -o jets.json");
}

void addKernelOptions(CLI::App& command, BenchOptions& options) {
  command.add_option("--lattice", options.lattice, "The extents")->capture_default_str();
  command.add_option("--precision", options.precision, "double, single or half (16 bits)")
      ->capture_default_str();
  command
      .add_option("--reconstruct", options.reconstruct, "Reals of a link: 18, 12, 8; HISQ: 14, 13")
      ->capture_default_str();
  command.add_option("--rhs", options.rightHandSides, "Right-hand sides")->capture_default_str();
}

void addBench(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("bench", "Time an operation against this machine's limits");
  BenchOptions& options = attach(command, bench);
  command.add_option("name", options.name, "The benchmark")->required();
  addKernelOptions(command, options);
  command.add_option("--delta", options.delta, "For solvers: the drop between reliable updates");
  command.add_flag("--temporal-gauge", options.temporalGauge, "For solvers: iterate in that gauge");
  command.add_option("--kappa", options.kappa, "For the multigrid benchmarks: by default 0.135");
  command.add_option("--gauge", options.gaugeFile, "For the multigrid benchmarks: the links' file");
  command.add_option("--gluons", options.gluons, "For the benchmark gluons: 4 to 12");
  command.add_option("-o,--output", options.output, "For the benchmark machine: the file to write");
  command.add_option("--save-profile", options.profileFile,
                     "For whole jobs: a JSON file for the profile of one run");
  command.add_flag("--json", options.json, "Print one JSON object");
  command.footer("Benchmarks:\n" + benchmarkList() +
                 "\n\nExample: latjit bench dslash --lattice 32x32x32x32 --precision single");
}

void addModel(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("model", "Predict times and strong scaling on any machine");
  ModelOptions& options = attach(command, model);
  CLI::Option* const name =
      command.add_option("name", options.kernel.name, "The benchmark to predict");
  addKernelOptions(command, options.kernel);
  command.add_option("--machine", options.machine,
                     "A file from `bench machine`; by default this machine is measured");
  CLI::Option* const geom =
      command.add_option("--geom", options.grid, "Or -geom: ranks along each direction")
          ->expected(4)
          ->check(CLI::Range(1, kMostModelRanks).description(""));
  CLI::Option* const ranks =
      command.add_option("--ranks", options.ranks, "Compare every -geom of so many ranks")
          ->check(CLI::Range(1, kMostModelRanks).description(""))
          ->excludes(geom);
  CLI::Option* const scaling = command
                                   .add_flag("--scaling", options.scaling,
                                             "The best -geom for each count up to --ranks, or 4096")
                                   ->excludes(geom);
  CLI::Option* const compare =
      command.add_flag("--compare", options.compare, "Also run the benchmark here")
          ->excludes(ranks, scaling);
  CLI::Option* const profile =
      command
          .add_option("--profile", options.profile,
                      "Predict the kernels of a LATJIT_PROFILE file instead")
          ->excludes(name, geom, ranks, scaling, compare);
  for (const char* flag : {"--lattice", "--precision", "--reconstruct", "--rhs"}) {
    profile->excludes(flag);
  }
  command.add_flag("--json", options.json, "Print one JSON object");
  command.footer("Names: " + modelNames() +
                 ", or main for a set of them\n\n"
                 "Example: latjit model cg --lattice 96x96x96x192 --machine h100.json --scaling");
}

/// CLI11's message, or the choices if the words stop short of a command.
std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  if (!chosen.empty()) return explain(*chosen.front(), error);
  std::vector<std::string_view> choices;
  for (const CLI::App* command : app.get_subcommands({})) choices.push_back(command->get_name());
  if (choices.empty()) return error.what();
  const std::vector<std::string> rest = app.remaining();
  return fmt::format(
      "expected a command ({}), found {}", fmt::join(choices, ", "),
      rest.empty() ? "none" : "'" + rest.front() + "'" + suggestion(rest.front(), choices));
}

int run(const detail::Words& allWords) {
  if (!allWords.empty() && (allWords[0] == "plot" || allWords[0] == "analyse"))
    return runPythonCommand(allWords);
  detail::Words words = detail::takeJobFlags(allWords);
  if (!words.empty() && detail::findChromaProgram(words[0]) != nullptr)
    return detail::runChromaCommand("latjit " + words[0], words);

  CLI::App app("Lattice field theory, compiled at run time", "latjit");
  app.set_version_flag("--version", "latjit " LATJIT_VERSION);
  for (const detail::ChromaProgram& program : detail::chromaPrograms())
    app.add_subcommand(program.name, program.summary);
  app.add_subcommand("analyse", "Find masses and scales, with errors, from an ensemble's outputs");
  app.add_subcommand("plot", "Draw correlators and other results from outputs");
  addGauge(app);
  addCache(app);
  addInfo(app);
  addGluons(app);
  addBench(app);
  addModel(app);
  addThermo(app);
  app.require_subcommand(1)->footer(
      "Example: latjit chroma -i spectrum.ini.xml -o spectrum.out.xml");
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    Ranks::fail("latjit: " + explain(app, error) + "; see --help", detail::kBadUsage);
  }
  return 0;
}

}  // namespace
}  // namespace latjit::cli

int main(int argc, char** argv) { return latjit::detail::runProgram(argc, argv, latjit::cli::run); }
