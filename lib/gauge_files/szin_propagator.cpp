#include <latjit/gauge_files/szin_propagator.h>
#include <latjit/io/quark_file.h>

namespace latjit {

LatticePropagator loadSzinPropagator(const std::string& path, const Geometry& geometry) {
  LatticePropagator propagator(geometry);
  importField(propagator, readSzinPropagatorBox(path, geometry));
  return propagator;
}

void saveSzinPropagator(const std::string& path, const LatticePropagator& propagator, int precision,
                        const std::optional<SliceWindow>& window) {
  const Geometry geometry = propagator.geometry();
  std::vector<double> reals(geometry.localVolume() * sizeof(Propagator) / sizeof(double));
  exportField(propagator, reals);
  writeSzinPropagatorBox(path, geometry, reals, precision, window);
}

}  // namespace latjit
