#include <fmt/format.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge_files/load.h>
#include <latjit/io/parallel.h>

#include <cmath>
#include <utility>

namespace latjit {

LoadedGaugeField loadGaugeField(const std::string& path, const Geometry& geometry) {
  const std::vector<int>& extents = geometry.extents();
  if (extents.size() != Nd) {
    throw Error(fmt::format("{}: a gauge file needs a lattice of {} dimensions, found {}", path, Nd,
                            fmt::join(extents, "x")));
  }
  LoadedGaugeField file;
  const GaugeDims dims{extents[0], extents[1], extents[2], extents[3]};
  const bool split = geometry.localVolume() != geometry.volume();
  file.header = split ? shareGaugeHeader(path, dims) : readGaugeHeader(path, dims);
  GaugeLinks<double> stored = readGaugeBox(file.header, geometry);
  file.warning = stored.warning;
  file.links = std::vector(Nd, LatticeColorMatrix(geometry));
  for (int mu = 0; mu < Nd; ++mu) importField(file.links[mu], std::exchange(stored.links[mu], {}));

  file.plaquette = plaquettes(file.links).mean;
  file.linkTrace = linkTrace(file.links);
  if (!std::isfinite(file.plaquette + file.linkTrace)) {
    throw Error(path + ": the plaquette is not finite, so the links are far from SU(3); " +
                "the file is damaged, fetch it again");
  }
  verifyGaugeObservables(file.header, file.plaquette, file.linkTrace);
  return file;
}

}  // namespace latjit
