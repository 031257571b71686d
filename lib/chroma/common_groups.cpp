#include "common_groups.h"

#include <fmt/format.h>
#include <latjit/measure/propagator.h>

#include <ctime>

namespace latjit::detail::chroma {
namespace {

std::string dateAndTime() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 64> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%d %b %y %T UTC", std::gmtime(&now))};
}

}  // namespace

void writeProgramInfo(XmlWriter& xml) {
  const Geometry& geometry = defaultGeometry();
  xml.push("ProgramInfo");
  xml.push("code_version");
  xml.write("latjit", LATJIT_VERSION);
  xml.write("backend", nameOf(geometry.backend()));
  xml.write("basePrecision", 64);
  xml.pop();
  xml.write("run_date", dateAndTime());
  xml.push("Setgeom");
  xml.write("latt_size", geometry.extents());
  xml.write("logical_size", geometry.grid());
  xml.write("subgrid_size", geometry.localExtents());
  xml.write("total_volume", geometry.volume());
  xml.write("subgrid_volume", geometry.localVolume());
  xml.pop();
  xml.pop();
}

void writeSeed(XmlWriter& xml, const Seed& seed) {
  const Seed number(seed.state());
  if (number.state() != seed.state()) {
    throw Error("a <Seed> cannot hold this key of Philox: choose one below 2^47");
  }
  xml.push("RNG");
  xml.push("Seed");
  for (const int limb : number.limbs()) xml.write("elem", limb);
  xml.pop();
  if (seed.generator() == Generator::Philox) {
    xml.write("Generator", "PHILOX");
    xml.write("Draws", seed.draws());
  }
  xml.pop();
}

void writeRandomState(XmlWriter& xml) {
  Seed seed;
  RNG::savern(seed);
  writeSeed(xml, seed);
}

void writeOutputVersion(XmlWriter& xml, int version) {
  writeInGroup(xml, "Output_version", "out_version", version);
}

void writePlaquettes(XmlWriter& xml, const GaugeObservables& observables) {
  const Plaquettes& plaquettes = observables.plaquettes;
  xml.write("w_plaq", plaquettes.mean);
  xml.write("s_plaq", plaquettes.spatial);
  xml.write("t_plaq", plaquettes.temporal);
  for (std::size_t i = 0; i < kPlanes.size(); ++i) {
    xml.write(fmt::format("plane_{}{}_plaq", kPlanes[i].mu, kPlanes[i].nu), plaquettes.planes[i]);
  }
  xml.write("link", observables.link);
}

void writeObservables(XmlWriter& xml, const GaugeObservables& observables, std::string_view group) {
  xml.push(group);
  writePlaquettes(xml, observables);
  xml.write("pollp", observables.polyakovLoops);
  xml.pop();
}

void writeSliceNorms(XmlWriter& xml, std::string_view group, std::string_view name,
                     const AnyField& field, int direction) {
  writeInGroup(xml, group, name, sliceNorms(field, direction));
}

void writeRecordIn(XmlWriter& xml, std::string_view group, const QuarkRecord& record) {
  xml.push(group);
  record.write(xml, record.root());
  xml.pop();
}

void writeOriginAs(XmlWriter& xml, const std::string& prefix, const QuarkObject& quark) {
  xml.push(prefix + "_file_info");
  writeInGroup(xml, quark.record.fileRoot(), "id", quark.id);
  xml.pop();
  writeRecordIn(xml, prefix + "_record_info", quark.record);
}

void writeOrigin(XmlWriter& xml, const QuarkObject& quark) {
  writeOriginAs(xml, quark.record.propagator ? "Prop" : "Source", quark);
}

}  // namespace latjit::detail::chroma
