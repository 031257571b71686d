#include <latjit/detail/gpu_arrays.h>
#include <latjit/gauge_files/read_ahead.h>
#include <latjit/io/parallel.h>
#include <latjit/ranks.h>

#include <algorithm>

#include "loaded_links.h"

namespace latjit {

std::array<double*, 4> GaugeReadAhead::links() const {
  auto* const first = static_cast<double*>(memory_.get());
  const std::size_t reals = realsOfLink();
  return {first, first + reals, first + 2 * reals, first + 3 * reals};
}

void GaugeReadAhead::start(const GaugeHeader& header) {
  reading_ = {};
  if (geometry_.grid()[0] != 1 || !std::ranges::equal(header.dims, geometry_.extents())) return;
  if (header.colours != header_.colours) memory_.reset();
  header_ = header;
  Ranks::together([&] {
    if (!memory_)
      memory_ = detail::allocateForImports(geometry_, Nd * realsOfLink() * sizeof(double));
  });
  reading_ = std::async(std::launch::async,
                        [this] { return readOwnGaugeBox(header_, geometry_, links()); });
}

AnyLoadedGaugeField GaugeReadAhead::load(const GaugeHeader& header) {
  if (!reading_.valid() || header.path != header_.path || header.checksum != header_.checksum)
    start(header);
  const GaugeGroup group(header.colours);
  if (!reading_.valid()) return loadGaugeField(header.path, group, geometry_, OpenFields::Accepted);
  GaugeDigest digest;
  Ranks::together([&] { digest = reading_.get(); });
  AnyLoadedGaugeField file{.header = header,
                           .links = AnyGaugeField(group, Nd, geometry_),
                           .warning = verifyGaugeBoxes(header, geometry_, digest),
                           .boundary = boundaryOf(header)};
  for (int mu = 0; mu < Nd; ++mu)
    importSites(file.links[mu].node(), links()[mu], detail::Word::F64, realsOfLink());
  detail::verifyLoadedLinks(file);
  return file;
}

}  // namespace latjit
