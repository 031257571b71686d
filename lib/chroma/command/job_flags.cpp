#include "job_flags.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/suggestion.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <map>
#include <span>
#include <string_view>

#include "command_line.h"
#include "programs.h"

namespace latjit::detail {
namespace {

/// Each flag, with the number of its values.
const std::map<std::string_view, std::size_t> kJobFlags = {
    {"-bind", 1},       {"-blocksize", 1},      {"-cache-verbose", 0},  {"-codegen-verbose", 0},
    {"-defaultgpu", 0}, {"-envvar", 1},         {"-geom", 4},           {"-gpudirect", 0},
    {"-iogeom", 4},     {"-llvm-opt", 1},       {"-maxpoolelement", 1}, {"-opt-shift", 0},
    {"-p", 1},          {"-pool-max-alloc", 1}, {"-pool-stats", 0},     {"-poolsize", 1},
    {"-profile", 0},    {"-ptxdb", 1},          {"-qudadynamic", 0},    {"-ringbuffersize", 1},
    {"-sm", 1},         {"-stats", 0},          {"-sync", 0},           {"-threadstack", 1},
    {"-tune", 0},       {"-tuneconfig", 4},     {"-use-gpu", 1},        {"-vnodegeom", 4}};

/// A negative number is a value.
bool isFlag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && !std::isdigit(static_cast<unsigned char>(word[1]));
}

bool belongsToChroma(const std::string& flag) {
  return flag.starts_with("--") || flag == "-i" || flag == "-o" || flag == "-l" || flag == "-h";
}

void refuseIfMisspelt(const std::string& word) {
  std::vector<std::string_view> flags{
      "-i",           "-o",      "-l",     "-cwd",   "--chroma-i", "--chroma-o", "--chroma-l",
      "--chroma-cwd", "--check", "--hdf5", "--help", "--walltime", "--configs",  "--sources"};
  for (const auto& [flag, count] : kJobFlags) flags.push_back(flag);
  std::vector<std::string_view> names;
  names.reserve(flags.size());
  for (const std::string_view flag : flags)
    names.push_back(flag.substr(flag.find_first_not_of('-')));
  const auto name = closestName(word.substr(1, word.find('=') - 1), names);
  if (!name) return;
  Ranks::fail(fmt::format("latjit: expected an option, found '{}' (did you mean {}?); see --help",
                          word, flags[std::ranges::find(names, *name) - names.begin()]),
              kBadUsage);
}

}  // namespace

std::vector<std::string> takeJobFlags(const std::vector<std::string>& words) {
  std::vector<std::string> rest;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::span values(word + 1, std::find_if(word + 1, words.end(), isFlag));
    const bool inChroma = !rest.empty() && findChromaProgram(rest.front()) != nullptr;
    if (const auto known = kJobFlags.find(*word); known != kJobFlags.end()) {
      const auto [flag, count] = *known;
      if (values.size() < count) {
        throw Error(fmt::format("{} takes {} value(s), found {}", flag, count, values.size()));
      }
      word += count;
    } else if (inChroma && *word == "-cwd") {
      rest.emplace_back("--chroma-cwd");
    } else if (inChroma && isFlag(*word) && !belongsToChroma(*word)) {
      refuseIfMisspelt(*word);
      if (Ranks::primary())
        std::cerr << fmt::format("latjit: warning: ignoring the unknown flag {}\n",
                                 fmt::join(word, word + 1 + values.size(), " "));
      word += values.size();
    } else {
      rest.push_back(*word);
    }
  }
  return rest;
}

}  // namespace latjit::detail
