// Whole gauge files: reading, the verdict on what was read, and descriptions for the output.
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>
#include <sys/mman.h>

#include <cmath>
#include <memory>
#include <new>

#include "lib/io/gauge/formats.h"
#include "lib/io/text.h"
#include "lib/io/threads.h"

namespace latjit {
namespace {

using detail::failInFile;

/// Headers may have only six digits, and may predate the rounding of the links to 32 bits.
constexpr double kHeaderTolerance = 1e-5;
/// openQCD stores all digits, and has no other safeguard.
constexpr double kOpenQcdTolerance = 1e-10;

std::string hexText(GaugeFormat format, const GaugeChecksum& sums) {
  return format == GaugeFormat::Nersc ? fmt::format("{:08x}", sums[0])
                                      : fmt::format("{:08x} {:08x}", sums[0], sums[1]);
}

void verifyObservable(const GaugeHeader& header, std::string_view name,
                      const std::optional<double>& stated, double measured) {
  const bool openQcd = header.format == GaugeFormat::OpenQcd;
  const double tolerance = openQcd ? kOpenQcdTolerance : kHeaderTolerance;
  if (!stated || std::abs(*stated - measured) <= tolerance) return;
  failInFile(
      header.path,
      fmt::format(
          "wrong {}: the header says {}, but the links give {:.13g}, which is not "
          "within {}; the file is damaged or mislabelled, so copy it again{}",
          name, *stated, measured, tolerance,
          openQcd
              ? " (fields with Schroedinger functional boundaries are not supported, "
                "nor DDalphaAMG's files, which have openQCD's header but another order of links)"
              : ""));
}

/// Faults on small pages would take longer than reading the file.
template <class Real>
void resizeOnHugePages(std::vector<Real>& reals, std::size_t size) {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  reals.reserve(size);
  void* start = reals.data();
  std::size_t bytes = size * sizeof(Real);
  if (std::align(page, page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
  reals.resize(size);
}

}  // namespace

template <class Real>
void detail::allocateLinks(const GaugeHeader& header, std::uint64_t sites,
                           std::array<std::vector<Real>, 4>& links) {
  const std::uint64_t reals = header.linkReals() * sites, bytes = 4 * reals * sizeof(Real);
  const auto noMemory = [&] {
    failInFile(header.path,
               fmt::format("not enough memory: the links of {} take {} MiB on the host; free some "
                           "memory or use more or larger machines",
                           detail::dimsText(header.dims), bytes >> 20));
  };
  // Linux may grant more than it has, and then kill the process without a message.
  if (bytes / sysconf(_SC_PAGESIZE) > static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES))) {
    noMemory();
  }
  try {
    inThreads(links.size(), 1, [&](std::uint64_t mu, std::uint64_t /*count*/) {
      resizeOnHugePages(links[mu], reals);
    });
  } catch (const std::bad_alloc&) {
    noMemory();
  }
}

template void detail::allocateLinks(const GaugeHeader&, std::uint64_t,
                                    std::array<std::vector<double>, 4>&);

GaugeChecksum detail::checksumOf(GaugeFormat format, const GaugeDigest& digest) {
  return format == GaugeFormat::Nersc ? GaugeChecksum{digest.wordSum, 0} : digest.xorSums;
}

std::string_view formatName(GaugeFormat format) {
  switch (format) {
    case GaugeFormat::Milc: return "MILC";
    case GaugeFormat::Ildg: return "ILDG";
    case GaugeFormat::Scidac: return "SciDAC";
    case GaugeFormat::BareLime: return "LIME";
    case GaugeFormat::Nersc: return "NERSC";
    case GaugeFormat::Szin: return "SZIN";
    case GaugeFormat::OpenQcd: return "openQCD";
  }
  throw InternalError("a gauge format has no name");
}

template <GaugeReal Real>
GaugeLinks<Real> readGaugeLinks(const GaugeHeader& header) {
  GaugeLinks<Real> file;
  auto& u = file.links;
  detail::allocateLinks(header, header.sites(), u);
  file.warning = verifyGaugeDigest(
      header, readGaugeSites<Real>(header, 0, header.sites(),
                                   {u[0].data(), u[1].data(), u[2].data(), u[3].data()}));
  return file;
}

template GaugeLinks<float> readGaugeLinks(const GaugeHeader&);
template GaugeLinks<double> readGaugeLinks(const GaugeHeader&);

std::optional<std::string> verifyGaugeDigest(const GaugeHeader& header, const GaugeDigest& digest) {
  if (digest.sites != header.sites()) {
    failInFile(header.path, fmt::format("expected a digest of all {} sites, found one of {}",
                                        header.sites(), digest.sites));
  }
  const GaugeChecksum computed = detail::checksumOf(header.format, digest);
  if (header.checksum && *header.checksum != computed) {
    failInFile(header.path,
               fmt::format("wrong checksum: the file stores {}, but its links give {}; it is "
                           "damaged, so copy it again from its source",
                           checksumText(header), hexText(header.format, computed)));
  }
  if (digest.firstNonFiniteLink != GaugeDigest::kNoLink) {
    std::array<std::uint64_t, 4> site{};
    std::uint64_t rest = digest.firstNonFiniteLink / 4;
    for (int mu = 0; mu < 4; rest /= header.dims[mu++]) site[mu] = rest % header.dims[mu];
    failInFile(header.path,
               fmt::format("the link at site ({}) in direction {} is not finite; the configuration "
                           "is unusable, so check the run that wrote it",
                           fmt::join(site, ", "), digest.firstNonFiniteLink % 4));
  }
  if (header.checksum) return {};
  return header.path + ": the file has no checksum, so damage to its links could go unnoticed";
}

void verifyGaugeObservables(const GaugeHeader& header, double plaquette, double linkTrace) {
  verifyObservable(header, "plaquette", header.plaquette, plaquette);
  verifyObservable(header, "link trace", header.linkTrace, linkTrace);
}

std::string checksumText(const GaugeHeader& header) {
  return header.checksum ? hexText(header.format, *header.checksum) : "";
}

void writeGaugeRecord(XmlWriter& xml, const GaugeHeader& header) {
  if (const auto record = XmlElement::parseIfXml(header.recordText, header.path))
    return xml.embed(*record);
  xml.push(formatName(header.format));
  for (const auto& [key, value] : header.metadata) {
    // A colon would name a namespace that nothing declares.
    if (detail::isXmlName(key) && key.find(':') == std::string::npos) {
      xml.write(key, value);
    } else {
      xml.write("elem", value, {{"key", key}});
    }
  }
  if (!header.recordText.empty()) xml.write("record", header.recordText);
  xml.write("nrow", header.dims);
  xml.pop();
}

}  // namespace latjit
