// A gauge file on several ranks: the first reads the header, and each reads its own box of sites.
#include <fmt/format.h>
#include <latjit/io/parallel.h>
#include <latjit/io/site_file.h>

#include <mutex>

#include "lib/io/gauge/formats.h"
#include "lib/io/threads.h"
#include "runtime/ranks/communicator.h"

namespace latjit {
namespace {

using detail::Communicator;
using detail::failInFile;

void shareText(Communicator& ranks, std::string& text) {
  text = fromFirst(ranks, [&] { return text; });
}

template <class... Plain>
void shareBytes(Communicator& ranks, Plain&... values) {
  static_assert((std::is_trivially_copyable_v<Plain> && ...));
  (ranks.broadcast(&values, sizeof values, 0), ...);
}

/// What a thread decodes at once.
constexpr std::uint64_t kSitesInTurn = 1024;

GaugeDigest readTogether(const GaugeHeader& header, const Geometry& geometry,
                         std::array<double*, 4> links) {
  const std::size_t bytes = header.siteBytes();
  GaugeDigest digest;
  std::mutex lock;
  readSiteRecords(header.path, header.payloadOffset, geometry, {bytes}, [&](const SiteRun& run) {
    detail::inThreads(
        run.bytes.size() / bytes, kSitesInTurn, [&](std::uint64_t first, std::uint64_t count) {
          const GaugeDigest part = decodeGaugeSites(
              header, run.site + first, run.bytes.subspan(first * bytes, count * bytes),
              detail::linksFrom(header, links, run.local + first));
          const std::lock_guard guard(lock);
          digest += part;
        });
  });
  return digest;
}

}  // namespace

GaugeDigest detail::sumOverBoxes(const Geometry& geometry, GaugeDigest digest) {
  detail::ranksSharing(geometry).mergeOnAll(
      &digest, 1, sizeof digest, [](void* into, const void* from) {
        *static_cast<GaugeDigest*>(into) += *static_cast<const GaugeDigest*>(from);
      });
  return digest;
}

GaugeDims detail::dimsOf(const std::string& path, const Geometry& geometry) {
  const std::vector<int>& extents = geometry.extents();
  if (extents.size() == 4) return {extents[0], extents[1], extents[2], extents[3]};
  failInFile(path, fmt::format("a gauge file needs a lattice of 4 dimensions, found {}",
                               fmt::join(extents, "x")));
}

GaugeHeader shareGaugeHeader(const std::string& path, const std::optional<GaugeDims>& lattice,
                             std::optional<int> colours) {
  Communicator& ranks = detail::communicator();
  GaugeHeader header;
  onFirst(ranks, [&] { header = readGaugeHeader(path, lattice, colours); });
  header.path = path;
  std::size_t entries = header.metadata.size();
  shareBytes(ranks, header.format, header.dims, header.precision, header.rows, header.byteOrder,
             header.payloadOffset, header.checksum, header.plaquette, header.linkTrace,
             header.openDirection, header.colours, entries);
  header.metadata.resize(entries);
  for (auto& [key, value] : header.metadata) {
    shareText(ranks, key);
    shareText(ranks, value);
  }
  shareText(ranks, header.fileText);
  shareText(ranks, header.recordText);
  return header;
}

GaugeDigest readOwnGaugeBox(const GaugeHeader& header, const Geometry& geometry,
                            std::array<double*, 4> links) {
  const detail::SiteBox box = detail::boxOf(geometry);
  const detail::SiteRange all{0, static_cast<std::uint64_t>(geometry.localVolume())};
  if (detail::isReordered(header.format)) return readReorderedLinks(header, box, all, links);
  GaugeDigest digest;
  for (const auto [first, count] : rangesInLattice(box, all))
    digest += readGaugeSites(header, first, count, detail::linksFrom(header, links, digest.sites));
  return digest;
}

std::optional<std::string> verifyGaugeBoxes(const GaugeHeader& header, const Geometry& geometry,
                                            const GaugeDigest& own) {
  return verifyGaugeDigest(header, detail::sumOverBoxes(geometry, own));
}

GaugeLinks<double> readGaugeBox(const GaugeHeader& header, const Geometry& geometry) {
  if (detail::dimsOf(header.path, geometry) != header.dims) {
    failInFile(header.path, fmt::format("the lattice differs: give a geometry of {}",
                                        detail::dimsText(header.dims)));
  }
  GaugeLinks<double> box;
  together(detail::ranksSharing(geometry),
           [&] { detail::allocateLinks(header, geometry.localVolume(), box.links); });
  auto& u = box.links;
  const std::array links{u[0].data(), u[1].data(), u[2].data(), u[3].data()};
  GaugeDigest digest;
  if (geometry.localVolume() == geometry.volume() || detail::isReordered(header.format)) {
    detail::requireOnEveryRank(header.path, header.path, geometry);
    together(detail::ranksSharing(geometry),
             [&] { digest = readOwnGaugeBox(header, geometry, links); });
  } else {
    digest = readTogether(header, geometry, links);
  }
  box.warning = verifyGaugeBoxes(header, geometry, digest);
  return box;
}

}  // namespace latjit
