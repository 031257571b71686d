#include "command_line.h"

#include <fmt/format.h>
#include <latjit/chroma/run.h>
#include <latjit/io/suggestion.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <iostream>
#include <map>
#include <new>
#include <optional>

#include "ensemble/source_places.h"
#include "job_flags.h"
#include "lib/io/text.h"
#include "measurements.h"
#include "programs.h"

namespace latjit {
namespace detail {
namespace {

constexpr const char* kHelp = R"({2}
Usage: {0} [OPTIONS]

Options:
  -h,--help                   Print this help message and exit
  -i,--chroma-i FILE [DATA]   Input XML
  -o,--chroma-o FILE [XMLDAT] Output XML
  -l,--chroma-l FILE          XML log of times and warnings
  --hdf5 FILE                 Also write the correlators and other results as HDF5
  --check                     Validate the input and estimate its memory; run nothing
{3}  -cwd,--chroma-cwd FOLDER    The folder of those names that do not start with . or /
  -geom X Y Z T               Under mpirun, the ranks along each direction
  -poolsize SIZE              The most device memory for fields, such as 4.5g
  -profile                    Time every kernel, and print a table at exit

Measurements: {1}

Example: {0} -i {4}.ini.xml -o {4}.out.xml
)";

constexpr const char* kEnsembleHelp =
    R"(  --configs FILE...           Measure these gauge files, or those of a list, and skip the
                              finished ones; {config} in an output's name is each one's name
  --sources N                 Repeat the measurements with the sources at N places
  --walltime [[H:]M:]S        Stop --configs within this time, ready to go on
)";

constexpr const char* kChainHelp =
    "  --walltime [[H:]M:]S        Stop the chain within this time, ready to go on\n";

[[noreturn]] void refuse(const std::string& complaint) {
  Ranks::fail("latjit: " + complaint + "; see --help", kBadUsage);
}

double parseWallTime(const std::string& text) {
  double seconds = 0;
  const char* at = text.c_str();
  for (int field = 0; field < 3; ++field) {
    unsigned part = 0;
    const auto [end, fault] = std::from_chars(at, text.c_str() + text.size(), part);
    if (fault != std::errc()) break;
    seconds = 60 * seconds + part;
    if (*end == '\0' && seconds > 0) return seconds;
    if (*end != ':') break;
    at = end + 1;
  }
  refuse(fmt::format("--walltime expected a time such as 3600 or 11:45:00, found '{}'", text));
}

int parseSources(const std::string& text) {
  const std::optional<std::int64_t> count = parseInteger(text);
  if (count && *count >= 1 && *count <= chroma::kMostSources) return static_cast<int>(*count);
  refuse(fmt::format("--sources expected a number from 1 to {}, found '{}'", chroma::kMostSources,
                     text));
}

/// Removes each --configs, and returns the names after them.
Words takeConfigs(Words& words) {
  const std::string flag = "--configs";
  const auto isConfigs = [&](auto& word) { return word == flag || word.starts_with(flag + '='); };
  Words configs;
  for (Words::iterator start; (start = std::ranges::find_if(words, isConfigs)) != words.end();) {
    const auto end =
        std::find_if(start + 1, words.end(), [](auto& word) { return word.starts_with('-'); });
    if (*start == flag && end == start + 1)
      refuse(flag + " needs the names of gauge files, or of a list");
    if (*start != flag) configs.push_back(start->substr(flag.size() + 1));
    configs.insert(configs.end(), start + 1, end);
    words.erase(start, end);
  }
  return configs;
}

ChromaFiles parseFiles(Words words) {
  const Words configs = takeConfigs(words);
  std::map<std::string, std::optional<std::string>> values{
      {"--chroma-i", {}}, {"--chroma-o", {}}, {"--chroma-l", {}}, {"--chroma-cwd", {}},
      {"--hdf5", {}},     {"--walltime", {}}, {"--sources", {}}};
  bool checkOnly = false;
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    if (*word == "--check") {
      checkOnly = true;
      continue;
    }
    const std::size_t equals = word->find('=');
    const bool isShort = word->size() == 2 && word->starts_with('-');
    const auto entry = values.find(isShort ? "--chroma" + *word : word->substr(0, equals));
    if (entry == values.end()) {
      refuse(fmt::format("expected an option, found '{}'{}", *word,
                         suggestion(*word, {"--check", "--configs", "--hdf5", "--help", "--sources",
                                            "--walltime"})));
    }
    auto& [flag, value] = *entry;
    if (value) refuse(flag + " was given twice");
    if (equals == std::string::npos && ++word == words.end())
      refuse(flag + (flag == "--walltime"  ? " needs a time"
                     : flag == "--sources" ? " needs a number"
                                           : " needs a name"));
    value = equals == std::string::npos ? *word : word->substr(equals + 1);
  }
  const auto placed = [&](const char* flag, const char* fallback) {
    std::string name = values[flag].value_or(fallback);
    if (name.empty() || name.starts_with('.')) return name;
    return (std::filesystem::path(values["--chroma-cwd"].value_or("")) / name).string();
  };
  return {placed("--chroma-i", "DATA"),
          placed("--chroma-o", "XMLDAT"),
          placed("--chroma-l", ""),
          checkOnly,
          placed("--hdf5", ""),
          values["--walltime"] ? parseWallTime(*values["--walltime"]) : 0,
          configs,
          values["--sources"] ? parseSources(*values["--sources"]) : 0};
}

}  // namespace

int runProgram(int argc, const char* const* argv, const std::function<int(const Words&)>& run) {
  try {
    initialize(argc, argv);
    const int status = run({argv + 1, argv + argc});
    if (!std::cout.flush()) throw Error("cannot write to the standard output");
    return status;
  } catch (const std::bad_alloc&) {
    Ranks::fail("latjit: out of host memory; use a smaller lattice or a larger machine");
  } catch (const std::exception& error) {
    Ranks::fail(std::string("latjit: ") + error.what());
  }
}

int runChromaCommand(const std::string& command, const Words& words) {
  const ChromaProgram& program = *findChromaProgram(words.front());
  if (std::ranges::any_of(words, [](auto& word) { return word == "-h" || word == "--help"; })) {
    const char* const others = program.isChain ? kChainHelp : "";
    std::cout << fmt::format(kHelp, command, fmt::join(chroma::measurementNames(), ", "),
                             program.summary, program.run == runChroma ? kEnsembleHelp : others,
                             program.exampleInput);
  } else {
    const ChromaFiles files = parseFiles(words);
    if (program.run != runChroma && (!files.configs.empty() || files.sources != 0))
      refuse(command + " takes neither --configs nor --sources");
    if (files.wallSeconds > 0 && !program.isChain && files.configs.empty())
      refuse(command + " takes no --walltime" +
             (program.run == runChroma ? " without --configs" : ""));
    program.run(files, std::cout, std::cerr);
  }
  return 0;
}

}  // namespace detail

int chromaMain(int argc, const char* const* argv) {
  return detail::runProgram(argc, argv, [&](detail::Words words) {
    words.insert(words.begin(), "chroma");
    return detail::runChromaCommand(std::filesystem::path(argv[0]).filename(),
                                    detail::takeJobFlags(words));
  });
}

}  // namespace latjit
