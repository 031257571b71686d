#include <fmt/format.h>
#include <latjit/io/parallel.h>
#include <latjit/io/site_file.h>

#include "gauge_formats.h"
#include "runtime/ranks/communicator.h"
#include "scidac_text.h"

namespace latjit {
namespace {

using detail::kLinkReals;

using detail::Communicator;
using detail::failInFile;
using detail::ScidacRecord;

void shareText(Communicator& ranks, std::string& text) {
  text = fromFirst(ranks, [&] { return text; });
}

template <class... Plain>
void shareBytes(Communicator& ranks, Plain&... values) {
  static_assert((std::is_trivially_copyable_v<Plain> && ...));
  (ranks.broadcast(&values, sizeof values, 0), ...);
}

GaugeDigest sumOverBoxes(const Geometry& geometry, GaugeDigest digest) {
  detail::ranksSharing(geometry).mergeOnAll(
      &digest, 1, sizeof digest, [](void* into, const void* from) {
        *static_cast<GaugeDigest*>(into) += *static_cast<const GaugeDigest*>(from);
      });
  return digest;
}

GaugeDims dimsOf(const std::string& path, const Geometry& geometry) {
  const std::vector<int>& extents = geometry.extents();
  if (extents.size() == 4) return {extents[0], extents[1], extents[2], extents[3]};
  failInFile(path, fmt::format("a gauge file needs a lattice of 4 dimensions, found {}",
                               fmt::join(extents, "x")));
}

template <class Word>
void storeBigEndian(Word word, void* bytes) {
  if constexpr (std::endian::native != std::endian::big) word = detail::swapBytes(word);
  std::memcpy(bytes, &word, sizeof word);
}

/// All that precedes the links.
std::string leadingRecords(const GaugeHeader& header, const std::vector<int>& extents) {
  ScidacRecord record;
  record.shape.onLattice = true;
  record.shape.precision = header.precision == 64 ? 'D' : 'F';
  record.shape.memberBytes = header.siteBytes() / 4;
  record.shape.count = 4;
  record.datatype = fmt::format("QDP_{}3_ColorMatrix", record.shape.precision);
  record.colours = 3;
  record.spins = 1;
  record.userXml = "<gauge/>";
  record.ildg = true;
  return detail::scidacFileStart(extents, "<gauge><creator>latjit</creator></gauge>") +
         detail::scidacRecordStart(extents, record);
}

template <class Real, class Word>
void encodeLinks(const std::array<std::vector<double>, 4>& links, const SiteRun& run) {
  std::byte* out = run.bytes.data();
  for (std::uint64_t site = run.local; out != std::to_address(run.bytes.end()); ++site) {
    for (const std::vector<double>& direction : links) {
      for (int i = 0; i < kLinkReals; ++i, out += sizeof(Word)) {
        const auto real = static_cast<Real>(direction[site * kLinkReals + i]);
        storeBigEndian(std::bit_cast<Word>(real), out);
      }
    }
  }
}

GaugeDigest decodeRun(const GaugeHeader& header, const SiteRun& run,
                      std::array<std::vector<double>, 4>& u, std::size_t at) {
  return decodeGaugeSites<double>(header, run.site, run.bytes,
                                  {&u[0][at], &u[1][at], &u[2][at], &u[3][at]});
}

}  // namespace

XmlElement shareXmlFile(const std::string& path) {
  const auto read = [&] { return detail::readUpTo(path, XmlElement::kMaxBytes); };
  return XmlElement::parse(fromFirst(detail::communicator(), read), path);
}

GaugeHeader shareGaugeHeader(const std::string& path, const std::optional<GaugeDims>& lattice) {
  Communicator& ranks = detail::communicator();
  GaugeHeader header;
  onFirst(ranks, [&] { header = readGaugeHeader(path, lattice); });
  header.path = path;
  std::size_t entries = header.metadata.size();
  shareBytes(ranks, header.format, header.dims, header.precision, header.rows, header.byteOrder,
             header.payloadOffset, header.checksum, header.plaquette, header.linkTrace, entries);
  header.metadata.resize(entries);
  for (auto& [key, value] : header.metadata) {
    shareText(ranks, key);
    shareText(ranks, value);
  }
  shareText(ranks, header.fileText);
  shareText(ranks, header.recordText);
  return header;
}

GaugeLinks<double> readGaugeBox(const GaugeHeader& header, const Geometry& geometry) {
  if (dimsOf(header.path, geometry) != header.dims) {
    failInFile(header.path, fmt::format("the lattice differs: give a geometry of {}",
                                        detail::dimsText(header.dims)));
  }
  GaugeLinks<double> box;
  together(detail::ranksSharing(geometry),
           [&] { detail::allocateLinks(header, geometry.localVolume(), box.links); });
  GaugeDigest digest;
  readSiteRecords(header.path, header.payloadOffset, geometry, {header.siteBytes()},
                  [&](const SiteRun& run) {
                    digest += decodeRun(header, run, box.links, run.local * kLinkReals);
                  });
  box.warning = verifyGaugeDigest(header, sumOverBoxes(geometry, digest));
  return box;
}

void writeGaugeBox(const std::string& path, const Geometry& geometry,
                   const std::array<std::vector<double>, 4>& links, int precision) {
  if (precision != 32 && precision != 64) {
    failInFile(path, fmt::format("reals of {} bits were asked for: give 32 or 64", precision));
  }
  for (const std::vector<double>& direction : links) {
    if (std::ssize(direction) == geometry.localVolume() * kLinkReals) continue;
    failInFile(path,
               fmt::format("a direction has {} reals: give 18 for each of the rank's {} sites",
                           direction.size(), geometry.localVolume()));
  }
  GaugeHeader header;
  header.path = path;
  header.format = GaugeFormat::Ildg;
  header.dims = dimsOf(path, geometry);
  header.precision = precision;
  header.checksum = GaugeChecksum{};

  SiteFileWriter file(path, geometry);
  file.append(leadingRecords(header, geometry.extents()));
  // Reading back what is stored gives its checksum, and finds links that are not finite.
  GaugeDigest digest;
  std::array<std::vector<double>, 4> decoded;
  file.appendSites({header.siteBytes()}, [&](const SiteRun& run) {
    const auto encode =
        precision == 64 ? encodeLinks<double, std::uint64_t> : encodeLinks<float, std::uint32_t>;
    encode(links, run);
    for (auto& direction : decoded) {
      direction.resize(run.bytes.size() / header.siteBytes() * kLinkReals);
    }
    digest += decodeRun(header, run, decoded, 0);
  });
  digest = sumOverBoxes(geometry, digest);
  header.checksum = digest.xorSums;
  file.append(detail::scidacRecordEnd(header.sites() * header.siteBytes(), digest.xorSums));
  std::ignore = verifyGaugeDigest(header, digest);
  file.commit();
}

}  // namespace latjit
