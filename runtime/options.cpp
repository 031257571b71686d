#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/options.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string_view>

#include "runtime/graph/recorder.h"
#include "runtime/machine.h"
#include "runtime/profile/profile.h"
#include "runtime/ranks/communicator.h"

namespace latjit {
namespace {

Options& currentOptions() {
  static auto* const instance = new Options;
  return *instance;
}

/// Takes the numbers that follow argv[i].
std::vector<int> parseGrid(int argc, const char* const* argv, int& i) {
  std::vector<int> grid;
  for (; i + 1 < argc; ++i) {
    const std::string_view word = argv[i + 1];
    int parts = 0;
    const auto [rest, error] = std::from_chars(word.data(), word.data() + word.size(), parts);
    if (error != std::errc() || rest != word.data() + word.size()) break;
    grid.push_back(parts);
  }
  if (!grid.empty() && grid.size() <= detail::kMaxDimensions && std::ranges::min(grid) > 0)
    return grid;
  throw Error(
      fmt::format("-geom was given \"{}\": give the number of ranks along each direction, "
                  "such as -geom 1 1 2 4",
                  fmt::join(grid, " ")));
}

/// Such as 4.5g, 512M or 2GB. Without a unit the number is in gigabytes, as in QDP++, or in bytes
/// if it is too large for that.
std::size_t parseSize(std::string_view flag, std::string_view text) {
  constexpr std::size_t kLeastBytes = 4096;
  std::optional<std::size_t> bytes = detail::parseBytes(text);
  if (bytes && *bytes < kLeastBytes && std::isalpha(static_cast<unsigned char>(text.back())) == 0) {
    bytes = detail::parseBytes(std::string(text) + 'g');
  }
  if (bytes && *bytes > 0) return *bytes;
  throw Error(
      fmt::format("{} was given \"{}\": give a positive size with the unit k, m, g or t, "
                  "such as 4.5g",
                  flag, text));
}

}  // namespace

void initialize(int argc, const char* const* argv) {
  detail::communicator();
  Options asked = options();
  for (int i = 1; i < argc; ++i) {
    const std::string_view flag = argv[i];
    const auto value = [&] { return i + 1 < argc ? argv[++i] : ""; };
    if (flag == "-poolsize") asked.poolBytes = parseSize(flag, value());
    if (flag == "-maxpoolelement") asked.maxPoolElementBytes = parseSize(flag, value());
    if (flag == "-geom") asked.grid = parseGrid(argc, argv, i);
    if (flag == "-profile") asked.profile = true;
  }
  setOptions(asked);
}

const Options& options() { return currentOptions(); }

void setOptions(const Options& options) {
  detail::flush();
  currentOptions() = options;
  detail::reportProfileAtExit();
  for (detail::Machine* machine : detail::openMachines()) machine->pool.applyLimits();
}

}  // namespace latjit
