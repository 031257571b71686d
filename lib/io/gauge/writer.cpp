// Writes gauge files of every format. What is stored is decoded again, which gives its checksum and
// finds links that are not finite.
#include <fmt/format.h>
#include <latjit/io/parallel.h>

#include <algorithm>
#include <cmath>

#include "lib/io/gauge/formats.h"
#include "lib/io/scidac/frame.h"

namespace latjit {
namespace detail {
namespace {

using HostLinks = std::array<std::vector<double>, 4>;

std::string limeHeaderBytes(const GaugeHeader& header) {
  ScidacRecord record;
  record.shape = {true, header.precision == 64 ? 'D' : 'F',
                  static_cast<std::int64_t>(header.siteBytes() / 4), 4};
  record.datatype = fmt::format("QDP_{}{}_ColorMatrix", record.shape.precision, header.colours);
  record.colours = header.colours;
  record.userXml = header.recordText;
  record.ildg = header.format == GaugeFormat::Ildg;
  record.logicalName = metadataValue(header, "lfn");
  const std::vector extents(header.dims.begin(), header.dims.end());
  return scidacFileStart(extents, header.fileText) + scidacRecordStart(extents, record);
}

/// All that precedes the links. Its length does not depend on the checksum.
std::string headerBytes(const GaugeHeader& header) {
  switch (header.format) {
    case GaugeFormat::Milc: return milcHeaderBytes(header);
    case GaugeFormat::Nersc: return nerscHeaderBytes(header);
    case GaugeFormat::Szin: return szinHeaderBytes(header);
    case GaugeFormat::OpenQcd: return openQcdHeaderBytes(header);
    default: return limeHeaderBytes(header);
  }
}

/// Returns whether the stored link is finite.
template <class Stored>
bool storeLinkAs(const GaugeHeader& header, const double* link, std::byte* stored) {
  Stored zero = 0;
  for (int i = 0; i < 2 * header.colours * header.rows; ++i) {
    const auto real =
        static_cast<Stored>(link[header.format == GaugeFormat::Szin ? transposedReal(i, 3) : i]);
    storeNumber(real, stored + i * sizeof real, header.byteOrder);
    zero += 0 * real;
  }
  return zero == 0;
}

bool storeLink(const GaugeHeader& header, const HostLinks& links, std::uint64_t slot,
               std::byte* stored) {
  const double* const link = &links[slot % 4][slot / 4 * header.linkReals()];
  return header.precision == 64 ? storeLinkAs<double>(header, link, stored)
                                : storeLinkAs<float>(header, link, stored);
}

GaugeDigest appendSiteBySite(SiteFileWriter& file, const GaugeHeader& header,
                             const HostLinks& links) {
  const std::size_t linkBytes = header.siteBytes() / 4;
  GaugeDigest digest;
  std::vector<double> decoded;
  file.appendSites({header.siteBytes()}, [&](const SiteRun& run) {
    const std::size_t count = run.bytes.size() / linkBytes;
    for (std::size_t i = 0; i < count; ++i) {
      storeLink(header, links, 4 * run.local + i, &run.bytes[i * linkBytes]);
    }
    decoded.resize(count / 4 * header.linkReals());
    double* const dump = decoded.data();
    digest += decodeGaugeSites<double>(header, run.site, run.bytes, {dump, dump, dump, dump});
  });
  return digest;
}

GaugeDigest appendReordered(SiteFileWriter& file, const Geometry& geometry, const ItemOrder& order,
                            const GaugeHeader& header, const HostLinks& links) {
  GaugeDigest digest;
  digest.sites = geometry.localVolume();
  appendItems(file, geometry, order, [&](std::uint64_t slot, std::byte* stored) {
    if (storeLink(header, links, slot, stored)) return;
    const std::uint64_t site = rangesInLattice(boxOf(geometry), {slot / 4, 1}).front().first;
    digest.firstNonFiniteLink = std::min(digest.firstNonFiniteLink, 4 * site + slot % 4);
  });
  return digest;
}

}  // namespace
}  // namespace detail

std::vector<int> storablePrecisions(GaugeFormat format) {
  if (format == GaugeFormat::Milc || format == GaugeFormat::Szin) return {32};
  return format == GaugeFormat::OpenQcd ? std::vector{64} : std::vector{32, 64};
}

void checkGaugeForm(const std::string& path, const GaugeDims& lattice, const GaugeForm& form,
                    int colours) {
  const auto refuse = [&](const auto& asked, const auto& remedy) {
    detail::failInFile(
        path, fmt::format("{} with {} was asked for: {}", formatName(form.format), asked, remedy));
  };
  const std::vector<int> precisions = storablePrecisions(form.format);
  if (form.format == GaugeFormat::BareLime) refuse("no lattice size", "write ILDG instead");
  if (colours != 3 && !isLimeFormat(form.format)) {
    refuse(fmt::format("{} colours", colours),
           "that format is only for three, so write ILDG or SciDAC");
  }
  if (std::ranges::count(precisions, form.precision) == 0) {
    refuse(fmt::format("reals of {} bits", form.precision),
           fmt::format("give {}", fmt::join(precisions, " or ")));
  }
  if (form.rows != 3 && (form.rows != 2 || form.format != GaugeFormat::Nersc)) {
    refuse(fmt::format("{} rows", form.rows), "give 3, or for NERSC 2");
  }
  if (form.window && form.format != GaugeFormat::Szin)
    refuse("some slices", "only SZIN takes that");
  detail::checkExtentsSuit(path, form.format, detail::windowDims(path, lattice, form.window));
}

GaugeHeader writeGaugeBox(const std::string& path, const Geometry& geometry,
                          const std::array<std::vector<double>, 4>& links, const GaugeForm& form,
                          const GaugeMeans& means, int colours) {
  using namespace detail;
  const GaugeDims lattice = dimsOf(path, geometry);
  checkGaugeForm(path, lattice, form, colours);
  const int linkReals = 2 * colours * colours;
  for (const std::vector<double>& direction : links) {
    if (std::ssize(direction) == geometry.localVolume() * linkReals) continue;
    failInFile(path,
               fmt::format("a direction has {} reals: give {} for each of the rank's {} sites",
                           direction.size(), linkReals, geometry.localVolume()));
  }
  GaugeHeader header{
      .path = path,
      .format = form.format,
      .dims = windowDims(path, lattice, form.window),
      .precision = form.precision,
      .rows = colours == 3 ? form.rows : colours,
      .byteOrder = form.format == GaugeFormat::OpenQcd ? std::endian::little : std::endian::big,
      .checksum = GaugeChecksum{},
      .plaquette = means.plaquette,
      .linkTrace = means.linkTrace,
      .openDirection = means.openDirection,
      .metadata = form.metadata,
      .fileText = form.fileXml,
      .recordText = form.recordXml,
      .colours = colours};

  const std::string start = headerBytes(header);
  header.payloadOffset = start.size();
  SiteFileWriter file(path, geometry);
  file.append(start);
  const GaugeDigest digest = sumOverBoxes(
      geometry,
      isReordered(form.format)
          ? appendReordered(file, geometry, linkOrder(header, lattice, form.window), header, links)
          : appendSiteBySite(file, header, links));
  header.checksum = checksumOf(header.format, digest);
  GaugeHeader whole = header;
  whole.dims = lattice;
  std::ignore = verifyGaugeDigest(whole, digest);

  if (isLimeFormat(form.format)) {
    file.append(scidacRecordEnd(header.sites() * header.siteBytes(), *header.checksum));
  } else if (isReordered(form.format)) {
    header.checksum.reset();
  } else {
    file.replaceStart(headerBytes(header));
  }
  file.commit();
  return header;
}

void writeGaugeBox(const std::string& path, const Geometry& geometry,
                   const std::array<std::vector<double>, 4>& links, int precision) {
  writeGaugeBox(path, geometry, links, {.precision = precision}, {});
}

}  // namespace latjit
