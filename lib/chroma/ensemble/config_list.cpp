#include "ensemble/config_list.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <sstream>

#include "lib/io/input_file.h"
#include "lib/io/text.h"

namespace latjit::detail::chroma {
namespace {

constexpr std::size_t kLongestList = 64 << 20;

bool looksLikeList(const std::string& path) {
  std::error_code unknown;
  if (std::filesystem::is_fifo(path, unknown)) return true;
  if (!std::filesystem::is_regular_file(path, unknown)) return false;
  const std::string start = InputFile(path).start(4096);
  return !start.empty() && start.find("BEGIN_HEADER") == std::string::npos &&
         std::ranges::none_of(start,
                              [](unsigned char c) { return c < ' ' && std::isspace(c) == 0; });
}

/// One name a line, each ended by a null character.
std::string namesInList(const std::string& list) {
  namespace fs = std::filesystem;
  std::string text = readUpTo(list, kLongestList);
  if (text.size() > kLongestList || text.find('\0') != std::string::npos)
    failInFile(list, "expected a list of gauge files, as UTF-8 text of at most 64 MiB; save it so");
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::ranges::replace(text, '\r', '\n');
  std::istringstream lines(text);
  std::string names;
  for (std::string line; std::getline(lines, line);) {
    const std::string_view bare = trim(line);
    const fs::path name = trim(bare.substr(0, std::min(bare.find(" #"), bare.find("\t#"))));
    if (bare.empty() || bare.starts_with('#')) continue;
    const fs::path beside = fs::path(list).parent_path() / name;
    std::error_code unknown;
    names +=
        (!fs::exists(name, unknown) && fs::exists(beside, unknown) ? beside : name).string() + '\0';
  }
  if (names.empty()) failInFile(list, "this list names no gauge file; give one on each line");
  return names;
}

}  // namespace

std::string configName(const std::string& path) {
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (name.extension() == ".vol0000") name = name.stem();
  const std::string ending = name.extension();
  const auto isLetter = [](unsigned char c) { return c == '.' || std::isalpha(c) != 0; };
  return std::ranges::all_of(ending, isLetter) ? name.stem() : name;
}

std::vector<std::string> listedConfigs(const std::vector<std::string>& words) {
  std::istringstream names(Ranks::fromFirst([&] {
    std::string all;
    for (const std::string& word : words) {
      if (word.starts_with('@')) {
        all += namesInList(word.substr(1));
      } else if (word.ends_with(".txt") || word.ends_with(".list") ||
                 (words.size() == 1 && looksLikeList(word))) {
        all += namesInList(word);
      } else {
        all += word + '\0';
      }
    }
    return all;
  }));
  std::vector<std::string> paths;
  for (std::string path; std::getline(names, path, '\0');) paths.push_back(path);
  return paths;
}

}  // namespace latjit::detail::chroma
