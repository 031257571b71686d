#include "cache/names.h"

#include <algorithm>

namespace latjit::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kIdDigits = 32;
constexpr std::size_t kLeastFingerprintDigits = 8;

bool isHexadecimal(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool isKernelId(std::string_view name) { return name.size() == kIdDigits && isHexadecimal(name); }

bool isTuningFile(std::string_view name) {
  return name.ends_with(".json") && isKernelId(name.substr(0, name.find('-')));
}

std::string fingerprintIn(const fs::path& name) {
  const fs::path kind = name.extension();
  const std::string dotted = name.stem().extension();
  if (kind != ".bin" && kind != ".cu" && kind != ".ll") return {};
  if (dotted.size() <= kLeastFingerprintDigits || !isHexadecimal(dotted.substr(1))) return {};
  return dotted.substr(1);
}

}  // namespace latjit::cache
