#include <fmt/format.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge_files/load.h>
#include <latjit/io/parallel.h>

#include <cmath>
#include <utility>

#include "loaded_links.h"
#include "open_links.h"

namespace latjit {

GaugeBoundary boundaryOf(const GaugeHeader& header) {
  return header.openDirection ? openBoundary(1, *header.openDirection) : GaugeBoundary();
}

AnyLoadedGaugeField loadGaugeField(const std::string& path, const GaugeGroup& group,
                                   const Geometry& geometry, OpenFields openFields) {
  const std::vector<int>& extents = geometry.extents();
  if (extents.size() != Nd) {
    throw Error(fmt::format("{}: a gauge file needs a lattice of {} dimensions, found {}", path, Nd,
                            fmt::join(extents, "x")));
  }
  AnyLoadedGaugeField file;
  const GaugeDims dims{extents[0], extents[1], extents[2], extents[3]};
  const bool split = geometry.localVolume() != geometry.volume();
  file.header = split ? shareGaugeHeader(path, dims, group.colours())
                      : readGaugeHeader(path, dims, group.colours());
  file.boundary = boundaryOf(file.header);
  if (file.boundary.open() && openFields == OpenFields::Refused) {
    throw Error(fmt::format(
        "{}: the field has {}, and would be measured as periodic here; give a periodic field, or "
        "in C++ load it with OpenFields::Accepted and pass its boundary on",
        path, nameOf(file.boundary)));
  }
  GaugeLinks<double> stored = readGaugeBox(file.header, geometry);
  file.warning = stored.warning;
  file.links = AnyGaugeField(group, Nd, geometry);
  for (int mu = 0; mu < Nd; ++mu) {
    const std::vector<double> words = std::exchange(stored.links[mu], {});
    importSites(file.links[mu].node(), words.data(), detail::Word::F64, words.size());
  }
  detail::verifyLoadedLinks(file);
  return file;
}

void detail::verifyLoadedLinks(AnyLoadedGaugeField& file) {
  const std::string& path = file.header.path;
  file.plaquette = plaquettes(file.links).mean;
  file.linkTrace = linkTrace(file.links);
  if (!std::isfinite(file.plaquette + file.linkTrace)) {
    throw Error(path + ": the plaquette is not finite, so the links are far from " +
                file.links.group().name() + "; the file is damaged, fetch it again");
  }
  verifyGaugeObservables(file.header, file.plaquette, file.linkTrace);
  if (!file.boundary.open()) return;
  if (!detail::isOpenAlong(file.links, file.boundary.direction)) {
    throw Error(fmt::format(
        "{}: some links that leave the last slice in direction {} are 0, but not all, so the field "
        "is neither open nor periodic; the file is damaged, fetch it again",
        path, file.boundary.direction));
  }
  file.plaquette = plaquettes(file.links, file.boundary).mean;
  file.linkTrace = linkTrace(file.links, file.boundary);
}

LoadedGaugeField loadGaugeField(const std::string& path, const Geometry& geometry,
                                OpenFields openFields) {
  const AnyLoadedGaugeField file = loadGaugeField(path, GaugeGroup(), geometry, openFields);
  return {file.header, file.links, file.plaquette, file.linkTrace, file.warning, file.boundary};
}

}  // namespace latjit
