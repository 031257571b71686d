#include "configuration.h"

#include <fmt/format.h>
#include <latjit/gauge/start.h>
#include <latjit/io/parallel.h>

#include <algorithm>
#include <cctype>
#include <variant>

#include "colours.h"
#include "glue/gauge_input.h"

namespace latjit::detail::chroma {
namespace {

Configuration generated(GaugeStart start, const std::string& type, const GaugeGroup& group) {
  std::string tag = type;
  std::ranges::transform(tag, tag.begin(), [](unsigned char c) { return std::tolower(c); });
  return {type, [tag](XmlWriter& xml) { xml.write(tag, ""); },
          [start, group] { return startingField(start, group); }};
}

Configuration classicalStart(const XmlElement& cfg) {
  const XmlElement group = cfg.child("GaugeState");
  const GaugeState state = readGaugeState(group);
  if (state.boundary.ends.periodic())
    group.fail("a classical field needs a lattice with ends; use a SCHROEDINGER_ boundary");
  const auto record = [group](XmlWriter& xml) {
    xml.push("SF_classical");
    xml.write("cfg_type", "CLASSICAL_SF");
    xml.embed(group);
    xml.pop();
  };
  return {"CLASSICAL_SF", record,
          [state, group] { return state(classicalField(state.boundary.ends, groupOf(group))); },
          state.boundary.ends};
}

bool readReunit(const XmlElement& cfg, GaugeFormat format) {
  const bool reunit = cfg.getOr("reunit", false);
  if (reunit && cfgTypeOf(format) != "SCIDAC") {
    cfg.child("reunit").fail(
        "as in Chroma, only the links of a LIME file are reunitarised; remove this, or convert the "
        "file with `latjit gauge convert`");
  }
  return reunit;
}

Configuration fromFile(const XmlElement& cfg, GaugeFormat format, const PerDirection& extents,
                       JobFiles& files, Warnings& warnings, const GaugeLoader& loader) {
  const XmlElement file = cfg.child("cfg_file");
  const std::string path = readName(file);
  const GaugeHeader header = blaming(file, [&] {
    files.addInput(path, "the gauge file");
    return shareGaugeHeader(path, extents, groupOf(cfg).colours());
  });
  if (cfgTypeOf(header.format) != cfgTypeOf(format)) {
    cfg.child("cfg_type")
        .fail(fmt::format("found {}, but {} is in the {} format; write {}",
                          cfg.get<std::string>("cfg_type"), path, formatName(header.format),
                          cfgTypeOf(header.format)));
  }
  const auto load = [file, header, loader, reunit = readReunit(cfg, format), &warnings] {
    AnyLoadedGaugeField loaded = loader ? loader(header)
                                        : loadGaugeField(header.path, groupOf(file),
                                                         defaultGeometry(), OpenFields::Accepted);
    if (loaded.warning) warnings.add(file, *loaded.warning);
    for (int mu = 0; reunit && mu < Nd; ++mu)
      reunitariseFreeLinks(loaded.links[mu], mu, loaded.boundary);
    return loaded.links;
  };
  return {path, [header](XmlWriter& xml) { writeGaugeRecord(xml, header); },
          [file, load] { return blaming(file, load); }, boundaryOf(header)};
}

}  // namespace

std::string_view cfgTypeOf(GaugeFormat format) {
  if (isLimeFormat(format)) return "SCIDAC";
  return format == GaugeFormat::OpenQcd ? "CERN" : formatName(format);
}

Seed readSeed(const XmlElement& rng) {
  const XmlElement element = rng.child("Seed");
  const Seed seed = Seed::fromLimbs(readFour(element, 0, {4095, 4095, 4095, 2047}));
  const auto generator = rng.optionalChild("Generator");
  if (generator && generator->choiceIndex({"QDP", "PHILOX"}) == 1) {
    const auto draws = rng.optionalChild("Draws");
    return Seed::philox(seed.state(), draws ? draws->atLeast<std::int64_t>(0) : 0);
  }
  Seed before;
  RNG::savern(before);
  blaming(element, [&] { RNG::setrn(seed); });  // which refuses a short period
  RNG::setrn(before);
  return seed;
}

Configuration readConfiguration(const XmlElement& cfg, const PerDirection& extents, JobFiles& files,
                                Warnings& warnings, const GaugeLoader& loader) {
  const XmlElement type = cfg.child("cfg_type");
  const auto origin = type.choice<std::variant<GaugeStart, GaugeFormat, std::monostate>>({
      {"UNIT", GaugeStart::Unit},
      {"WEAK_FIELD", GaugeStart::WeakField},
      {"DISORDERED", GaugeStart::Disordered},
      {"CLASSICAL_SF", std::monostate()},
      {"MILC", GaugeFormat::Milc},
      {"NERSC", GaugeFormat::Nersc},
      {"SCIDAC", GaugeFormat::Scidac},
      {"SZINQIO", GaugeFormat::Scidac},
      {"ILDG", GaugeFormat::Ildg},
      {"SZIN", GaugeFormat::Szin},
      {"CERN", GaugeFormat::OpenQcd},
  });
  if (const auto* format = std::get_if<GaugeFormat>(&origin))
    return fromFile(cfg, *format, extents, files, warnings, loader);
  cfg.has("cfg_file");  // Chroma's inputs name a dummy, which is worth no warning
  const auto* start = std::get_if<GaugeStart>(&origin);
  return start != nullptr ? generated(*start, type.as<std::string>(), groupOf(cfg))
                          : classicalStart(cfg);
}

}  // namespace latjit::detail::chroma
