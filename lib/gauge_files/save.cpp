#include <latjit/gauge_files/save.h>
#include <latjit/io/parallel.h>

namespace latjit {

void saveGaugeField(const std::string& path, const GaugeField& links, int precision) {
  std::array<std::vector<double>, Nd> box;
  if (links.size() != Nd) {
    throw Error(path + ": the gauge field has " + std::to_string(links.size()) +
                " directions; give 4");
  }
  const Geometry geometry = links[0].geometry();
  for (int mu = 0; mu < Nd; ++mu) {
    if (links[mu].geometry() != geometry) {
      throw Error(path + ": the directions of the gauge field differ in geometry; give them one");
    }
    box[mu].resize(geometry.localVolume() * 2 * Nc * Nc);
    exportField(links[mu], box[mu]);
  }
  writeGaugeBox(path, geometry, box, precision);
}

}  // namespace latjit
