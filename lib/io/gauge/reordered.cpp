// The links of SZIN and openQCD files, which are not stored site by site.
#include <fmt/core.h>

#include <mutex>

#include "lib/io/gauge/formats.h"

namespace latjit::detail {
namespace {

template <class Stored, class Real>
bool loadLink(const std::byte* stored, std::endian order, bool transposed, Real* link) {
  Real zero = 0;  // 0 * x is NaN unless x is finite.
#pragma GCC unroll 18
  for (int i = 0; i < kLinkReals; ++i) {
    const int from = transposed ? transposedReal(i, 3) : i;
    link[i] = static_cast<Real>(loadNumber<Stored>(stored + from * sizeof(Stored), order));
    zero += 0 * link[i];
  }
  return zero == 0;
}

}  // namespace

void checkExtentsSuit(const std::string& path, GaugeFormat format, const GaugeDims& dims) {
  const int pairedDirections = format == GaugeFormat::Szin      ? 1
                               : format == GaugeFormat::OpenQcd ? 4
                                                                : 0;
  for (int mu = 0; mu < pairedDirections; ++mu) {
    if (dims[mu] % 2 == 0) continue;
    failInFile(path, fmt::format("{} stores even and odd sites apart, so it needs {}, found {}",
                                 formatName(format),
                                 pairedDirections == 1 ? "an even x extent" : "even extents",
                                 dimsText(dims)));
  }
}

ItemOrder linkOrder(const GaugeHeader& header, const GaugeDims& lattice,
                    const std::optional<SliceWindow>& window) {
  const std::size_t bytes = header.siteBytes() / 4;
  if (header.format == GaugeFormat::Szin) return szinOrder(lattice, window, 4, bytes);
  return {4, bytes, 4 * header.sites(),
          [lattice](const GaugeDims& site, int mu) { return openQcdPlace(lattice, site, mu); }};
}

template <class Real>
GaugeDigest readReorderedLinks(const GaugeHeader& header, const SiteBox& box, SiteRange sites,
                               std::array<Real*, 4> links) {
  GaugeDigest digest;
  digest.sites = sites.count;
  std::mutex lock;
  const auto take = [&](std::uint64_t slot, const std::byte* stored) {
    Real* const link = links[slot % 4] + (slot / 4 - sites.first) * kLinkReals;
    if (header.format == GaugeFormat::Szin
            ? loadLink<float>(stored, header.byteOrder, true, link)
            : loadLink<double>(stored, header.byteOrder, false, link))
      return;
    const std::uint64_t site = rangesInLattice(box, {slot / 4, 1}).front().first;
    const std::lock_guard guard(lock);
    digest.firstNonFiniteLink = std::min(digest.firstNonFiniteLink, 4 * site + slot % 4);
  };
  readItems(InputFile(header.path), header.payloadOffset, linkOrder(header, header.dims, {}), box,
            sites, take);
  return digest;
}

template GaugeDigest readReorderedLinks(const GaugeHeader&, const SiteBox&, SiteRange,
                                        std::array<float*, 4>);
template GaugeDigest readReorderedLinks(const GaugeHeader&, const SiteBox&, SiteRange,
                                        std::array<double*, 4>);

}  // namespace latjit::detail
