// A member's file has a header and then subgrids, each ended by a line of dashes. A subgrid has a
// line of x, one of Q, one of flavours, and then a row for each x and Q, with Q fastest.
#include <fmt/format.h>
#include <latjit/io/parton_grid.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "lib/io/text.h"
#include "metadata.h"

namespace latjit {
namespace {

using detail::failInFile;
using detail::PartonLines;
using SetPath = std::filesystem::path;

constexpr int kGluonCode = 21;

bool isThere(const SetPath& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

SetPath findSet(const std::string& name) {
  if (isThere(name)) return name;
  const char* const folders = std::getenv("LHAPDF_DATA_PATH");
  std::istringstream list(folders != nullptr ? folders : "");
  for (std::string folder; !name.empty() && std::getline(list, folder, ':');) {
    if (isThere(SetPath(folder) / name)) return SetPath(folder) / name;
  }
  failInFile(name,
             "there is no such set of parton densities, here or in LHAPDF_DATA_PATH: name the "
             "folder that holds NAME.info and NAME_0000.dat");
}

SetPath infoFileIn(const SetPath& folder) {
  std::vector<SetPath> found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const SetPath& path = entry.path();
    if (path.extension() == ".info" && !path.filename().string().starts_with('.'))
      found.push_back(path);
  }
  if (error == std::errc::not_a_directory)
    failInFile(folder, "expected an LHAPDF6 set: name its unpacked folder, or its .info file");
  if (error) failInFile(folder, "cannot read the folder: " + error.message());
  if (found.size() == 1) return found[0];
  failInFile(folder, fmt::format("expected the folder of one LHAPDF6 set, with NAME.info and "
                                 "NAME_0000.dat, found {} .info files: name that folder or file",
                                 found.size()));
}

std::string memberFileOf(const PartonRequest& request) {
  const SetPath set = findSet(request.set);
  if (set.extension() == ".dat") return set;
  if (request.member < 0)
    failInFile(set, fmt::format("member {} was asked for: they count from 0", request.member));
  SetPath info = set.extension() == ".info" ? set : infoFileIn(set);
  return fmt::format("{}_{:04}.dat", info.replace_extension().string(), request.member);
}

std::string infoFileOf(const SetPath& member) {
  const std::string stem = member.stem();
  return member.parent_path() / (stem.substr(0, stem.rfind('_')) + ".info");
}

std::vector<double> numbersOfLine(const PartonLines& lines, std::optional<std::string_view> line,
                                  std::string_view what) {
  if (!line)
    lines.fail(
        fmt::format("the file ends where {} should be: copy it again from its source", what));
  std::vector<double> numbers;
  for (const std::string_view word : detail::splitWords(*line)) {
    const std::optional<double> number = detail::parseReal(word);
    if (!number) lines.fail(fmt::format("expected {}, found {}", what, detail::excerpt(word)));
    numbers.push_back(*number);
  }
  return numbers;
}

void readSubgrid(PartonLines& lines, std::string_view firstLine, int flavour, PartonGrid& grid) {
  const std::vector<double> x = numbersOfLine(lines, firstLine, "the knots of x");
  if (!detail::areKnots(x, false) || x.back() > 1)
    lines.fail("expected two or more knots of x that rise from above 0 to at most 1");
  if (!grid.x.empty() && x != grid.x) lines.fail("expected the knots of x of the first subgrid");
  grid.x = x;

  const std::vector<double> scales = numbersOfLine(lines, lines.next(), "the knots of Q");
  if (!detail::areKnots(scales, false))
    lines.fail("expected two or more knots of Q that rise from above 0");
  if (!grid.scales.empty() && scales[0] != grid.scales.back())
    lines.fail(fmt::format("expected Q to start at {}, where it ended before", grid.scales.back()));
  grid.scales.insert(grid.scales.end(), scales.begin(), scales.end());

  std::vector<double> flavours = numbersOfLine(lines, lines.next(), "the flavours");
  std::ranges::replace(flavours, 0, kGluonCode);  // its older code
  if (std::ranges::count(flavours, flavour) != 1)
    lines.fail(fmt::format("expected a line of flavours that has {} once", flavour));
  const auto column = std::ranges::find(flavours, flavour) - flavours.begin();

  const std::size_t rows = x.size() * scales.size();
  std::vector<double> values;
  while (values.size() < rows) {
    const std::vector<double> row =
        numbersOfLine(lines, lines.next(), fmt::format("row {} of {}", values.size() + 1, rows));
    if (row.size() != flavours.size()) {
      lines.fail(fmt::format("expected {} numbers, one for each flavour, found {}", flavours.size(),
                             row.size()));
    }
    values.push_back(row[column]);
  }
  const std::optional<std::string_view> end = lines.next();
  if (!end || !detail::endsPartonBlock(*end)) {
    lines.fail(fmt::format("expected --- after the subgrid's {} rows, found {}", rows,
                           detail::excerpt(end.value_or(""))));
  }
  for (std::size_t q = 0; q < scales.size(); ++q) {
    for (std::size_t i = 0; i < x.size(); ++i) grid.values.push_back(values[i * scales.size() + q]);
  }
}

/// YAML may start with a line of dashes.
void readInfo(detail::PartonMetadata& metadata, const std::string& path) {
  PartonLines lines(path);
  while (metadata.read(lines)) {
  }
}

}  // namespace

PartonGrid readPartonGrid(const PartonRequest& request) {
  PartonGrid grid;
  grid.path = Ranks::fromFirst([&] { return memberFileOf(request); });
  PartonLines lines(grid.path);
  detail::PartonMetadata metadata(infoFileOf(grid.path));
  if (request.withCoupling) readInfo(metadata, infoFileOf(grid.path));

  if (!metadata.read(lines)) lines.fail("expected a header that ends with ---, as LHAPDF6 has it");
  if (metadata.has("Format") && metadata.word("Format") != "lhagrid1")
    metadata.fail("Format", "lhagrid1");
  while (const auto line = lines.next()) readSubgrid(lines, *line, request.flavour, grid);
  if (grid.x.empty()) lines.fail("the file ends after its header: copy it again from its source");
  if (request.withCoupling)
    readCoupling(metadata, grid.scales.front(), grid.couplingScales, grid.couplings);
  return grid;
}

}  // namespace latjit
