#include <fmt/format.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge_files/multigrid_setup.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <cmath>

#include "lib/io/scidac/records.h"

namespace latjit {
namespace {

constexpr const char* kSetupMark = "<multigrid_setup/>";
constexpr int kSetupVersion = 1;
constexpr std::uint64_t kMostSettingsBytes = 1 << 16;
/// Of a field's mean plaquette and link. A copy in 32 bits stays within it.
constexpr double kSameLinks = 1e-8;

detail::RecordShape shapeOfSettings(std::uint64_t bytes) {
  return {false, 'U', 1, static_cast<std::int64_t>(bytes)};
}

detail::RecordShape shapeOfVector(SiteType type) { return {true, 'F', type.bytes(), 1}; }

std::string settingsOf(const MultigridSetup& setup, const AnyGaugeField& u) {
  const SiteType type = setup.space().type;
  XmlWriter xml;
  xml.push("multigrid_setup");
  xml.write("version", kSetupVersion);
  xml.write("plaquette", plaquettes(u).mean);
  xml.write("link_trace", linkTrace(u));
  xml.write("spins", int{type.spin.size});
  xml.write("colours", int{type.colour.size});
  xml.push("levels");
  for (const MultigridLevel& level : setup.levels()) {
    xml.push("elem");
    xml.write("block", level.block);
    xml.write("vectors", level.vectors);
    xml.write("smoothing_steps", level.smoothingSteps);
    xml.write("relaxation_steps", level.relaxationSteps);
    xml.write("coarse_steps", level.coarseSteps);
    xml.pop();
  }
  xml.pop();
  xml.pop();
  return xml.str();
}

std::vector<MultigridLevel> levelsIn(const XmlElement& settings) {
  std::vector<MultigridLevel> levels;
  for (const XmlElement& level : settings.child("levels").elems()) {
    levels.push_back({level.child("block").list<int>(Nd), level.child("vectors").inRange(1, 64),
                      level.get<int>("smoothing_steps"), level.get<int>("relaxation_steps"),
                      level.get<int>("coarse_steps")});
  }
  if (levels.empty()) settings.child("levels").fail("expected a level, found none");
  return levels;
}

SiteType typeIn(const XmlElement& settings) {
  const auto level = [&](const char* name) {
    const auto size = static_cast<std::uint8_t>(settings.child(name).inRange(1, 255));
    return size == 1 ? detail::Level{} : detail::Level{detail::Rank::Vector, size};
  };
  return {detail::Word::F32, true, level("spins"), level("colours")};
}

}  // namespace

void saveMultigridSetup(const std::string& path, const MultigridSetup& setup,
                        const AnyGaugeField& u) {
  const Space space = setup.space();
  if (space.geometry != geometryOf(u))
    throw Error(path +
                ": the set-up and the links differ in geometry; give the links that it is of");
  const std::string settings = settingsOf(setup, u);
  detail::ScidacWriter file(path, space.geometry);
  file.startNewFile(kSetupMark);
  file.appendValues({shapeOfSettings(settings.size()), "char", 1, 1, "<settings/>"}, settings);
  const std::size_t words = space.geometry.localVolume() * space.type.words();
  for (int i = 0; i < setup.levels()[0].vectors; ++i) {
    detail::RecordMembers bytes{std::vector<char>(words * sizeof(float))};
    exportSites(setup.vector(i).node(), bytes[0].data(), space.type.word, words);
    file.appendMembers({shapeOfVector(space.type), "Lattice", space.type.colour.size,
                        space.type.spin.size, "<vector/>"},
                       std::move(bytes));
  }
  file.commit();
}

MultigridSetup loadMultigridSetup(const std::string& path, const AnyGaugeField& u,
                                  OtherLinks otherLinks) {
  const Geometry geometry = geometryOf(u);
  const detail::ScidacStart start = detail::readScidacStart(path);
  if (start.userText != kSetupMark)
    throw Error(path + ": expected a multigrid set-up, found another SciDAC file; check the name");
  detail::checkScidacLattice(path, start.extents, geometry);
  std::uint64_t position = 0;
  const auto nextRecord = [&] {
    detail::StoredRecord record(path, position);
    if (!record.hasChecksum())
      throw Error(path + ": expected a checksum after each record, found none; it is truncated");
    position = record.end();
    return record;
  };
  const detail::StoredRecord first = nextRecord();
  const XmlElement settings = XmlElement::parse(
      first.readValues(shapeOfSettings(std::min(first.dataBytes(), kMostSettingsBytes))), path);
  settings.child("version").inRange(kSetupVersion, kSetupVersion);

  const auto stated =
      std::pair(settings.get<double>("plaquette"), settings.get<double>("link_trace"));
  const auto found = std::pair(plaquettes(u).mean, linkTrace(u));
  const bool same =
      std::hypot(stated.first - found.first, stated.second - found.second) < kSameLinks;
  if (!same && otherLinks == OtherLinks::Refuse) {
    throw Error(fmt::format(
        "{}: this set-up belongs to links with the plaquette {:.10f} and the trace {:.10f}, but "
        "those given have {:.10f} and {:.10f}; give the right links, in the same gauge, or pass "
        "OtherLinks::Refresh",
        path, stated.first, stated.second, found.first, found.second));
  }

  const std::vector<MultigridLevel> levels = levelsIn(settings);
  const SiteType type = typeIn(settings);
  std::vector<AnyField> vectors;
  vectors.reserve(levels[0].vectors);
  while (std::ssize(vectors) < levels[0].vectors) {
    const detail::RecordMembers bytes = nextRecord().readMembers(shapeOfVector(type), geometry);
    importSites(vectors.emplace_back(type, geometry).node(), bytes[0].data(), type.word,
                bytes[0].size() / sizeof(float));
  }
  MultigridSetup setup(levels, vectors);
  if (!same) setup.refresh();
  return setup;
}

}  // namespace latjit
