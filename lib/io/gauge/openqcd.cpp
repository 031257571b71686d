// openQCD's export format: the extents t, x, y, z and three times the plaquette, then for each odd
// site, with z fastest, the links to and from it in each direction. It has no magic number.
#include <algorithm>
#include <cmath>

#include "lib/io/gauge/formats.h"

namespace latjit::detail {
namespace {

constexpr std::size_t kOpenQcdPlaquetteAt = 16, kOpenQcdLinksAt = 24;

using StoredLink = std::array<double, kLinkReals>;

StoredLink openQcdLink(const InputFile& file, const GaugeHeader& header, const GaugeDims& site,
                       int mu) {
  StoredLink link{};
  const std::string bytes = file.read(
      kOpenQcdLinksAt + openQcdPlace(header.dims, site, mu) * sizeof link, sizeof link, "links");
  for (int i = 0; i < kLinkReals; ++i)
    link[i] = loadNumber<double>(&bytes[i * sizeof(double)], header.byteOrder);
  return link;
}

/// Whether the spatial links on the three axes of a time slice are diagonal and constant.
bool looksLikeBoundaryField(const InputFile& file, const GaugeHeader& header, int t) {
  for (int mu = 0; mu < 3; ++mu) {
    const StoredLink first = openQcdLink(file, header, {0, 0, 0, t}, mu);
    for (int i = 0; i < kLinkReals; ++i)
      if (i / 2 % 4 != 0 && first[i] != 0) return false;
    for (int along = 0; along < 3; ++along) {
      GaugeDims site{0, 0, 0, t};
      while (++site[along] < header.dims[along])
        if (openQcdLink(file, header, site, mu) != first) return false;
    }
  }
  return true;
}

/// The header does not state the boundary. The Schroedinger functional fixes the links within the
/// first slice, unlike those of the next. openQCD keeps the last slice outside the lattice.
void refuseSchroedingerField(const InputFile& file, const GaugeHeader& header) {
  if (looksLikeBoundaryField(file, header, 0) && !looksLikeBoundaryField(file, header, 1)) {
    failUnsupported(file, "an openQCD field with Schroedinger functional boundaries",
                    "the file lacks the links of its last slice, so give a periodic or open field");
  }
}

std::optional<GaugeHeader> parseOpenQcdAs(const InputFile& file, std::endian order) {
  GaugeHeader header;
  header.format = GaugeFormat::OpenQcd;
  header.precision = 64;
  header.byteOrder = order;
  header.payloadOffset = kOpenQcdLinksAt;
  if (file.size() < kOpenQcdLinksAt + header.siteBytes()) return {};
  const std::string start = file.start(kOpenQcdLinksAt);
  header.plaquette = loadNumber<double>(&start[kOpenQcdPlaquetteAt], order) / 3;

  ClaimedDims dims{};
  double bytes = header.siteBytes();
  for (int mu = 0; mu < 4; ++mu) {
    dims[mu] = loadNumber<std::int32_t>(&start[4 * ((mu + 1) % 4)], order);
    bytes *= dims[mu];
  }
  // One of the wrong size is known by the spatial links of its first site, which are never 0.
  if (bytes != file.size() - kOpenQcdLinksAt) {
    GaugeHeader probe = header;
    probe.format = GaugeFormat::BareLime;
    probe.dims = {1, 1, 1, 1};
    probe.payloadOffset += header.siteBytes() / 2;
    if (!(std::abs(*header.plaquette) <= 1.001) ||
        file.size() < probe.payloadOffset + probe.siteBytes() ||
        unitaryByteOrder(file, probe) != order || std::ranges::min(dims) < 1) {
      return {};
    }
  }
  header.dims = checkedDims(file, dims);
  checkExtentsSuit(file.path(), header.format, header.dims);
  checkPayloadEndsFile(file, header);
  refuseSchroedingerField(file, header);
  return header;
}

}  // namespace

std::optional<GaugeHeader> parseOpenQcdHeader(const InputFile& file) {
  const std::string start = file.start(4);
  // An extent has its high byte clear.
  const bool big = start.size() == 4 && start[0] == 0 && start[1] == 0 && start[3] != 0;
  return parseOpenQcdAs(file, big ? std::endian::big : std::endian::little);
}

std::string openQcdHeaderBytes(const GaugeHeader& header) {
  std::string bytes;
  for (const int mu : {3, 0, 1, 2}) appendNumber(bytes, header.dims[mu], header.byteOrder);
  appendNumber(bytes, 3 * *header.plaquette, header.byteOrder);
  return bytes;
}

std::uint64_t openQcdPlace(const GaugeDims& dims, GaugeDims site, int mu) {
  const bool even = (site[0] + site[1] + site[2] + site[3]) % 2 == 0;
  if (even) site[mu] = (site[mu] + 1) % dims[mu];
  std::uint64_t rank = site[3];
  for (int nu = 0; nu < 3; ++nu) rank = rank * dims[nu] + site[nu];
  return 8 * (rank / 2) + 2 * ((mu + 1) % 4) + (even ? 1 : 0);
}

}  // namespace latjit::detail
