// Recognises a gauge file by its content, and checks what the headers of all formats have in
// common.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/io/gauge/formats.h"

namespace latjit {
namespace detail {
namespace {

constexpr std::int64_t kMaxExtent = 1 << 20;
constexpr int kMaxSitesLog2 = 40;

/// Also false for extents below 1.
bool isPossibleLattice(const ClaimedDims& dims) {
  double sites = 1;
  for (const std::int64_t extent : dims) {
    if (extent < 1 || extent > kMaxExtent) return false;
    sites *= static_cast<double>(extent);
  }
  return sites <= std::ldexp(1.0, kMaxSitesLog2);
}

[[noreturn]] void refuseOtherFormat(const InputFile& file) {
  constexpr std::pair<std::string_view, std::string_view> kCompressors[] = {
      {"\037\213", "gzip"}, {"\3757zXZ", "xz"}, {"BZh", "bzip2"}, {"\050\265\057\375", "zstd"}};
  const std::string start = file.start(8);
  for (const auto& [magic, program] : kCompressors) {
    if (start.starts_with(magic)) {
      failUnsupported(file, fmt::format("compressed with {}", program), "decompress it first");
    }
  }
  file.fail(fmt::format(
      "unknown format: expected an ILDG, SciDAC, NERSC, MILC, SZIN or openQCD gauge file, found "
      "one that starts with the bytes {:02x}; check that it is the right file",
      fmt::join(std::vector<unsigned char>(start.begin(), start.end()), " ")));
}

}  // namespace

GaugeDims checkedDims(const InputFile& file, const ClaimedDims& claimed) {
  if (!isPossibleLattice(claimed)) {
    file.fail(fmt::format(
        "the lattice size {} is absurd: expected extents from 1 to {} and at most 2^{} sites; if "
        "it comes from the header, the file is damaged",
        fmt::join(claimed, "x"), kMaxExtent, kMaxSitesLog2));
  }
  GaugeDims dims{};
  std::copy(claimed.begin(), claimed.end(), dims.begin());
  return dims;
}

std::string dimsText(const GaugeDims& dims) { return fmt::format("{}", fmt::join(dims, "x")); }

void checkSameLattice(const InputFile& file, const GaugeDims& asked, const GaugeDims& stated) {
  if (asked == stated) return;
  file.fail(fmt::format(
      "the lattice differs: {} was asked for, but the file holds {}; change the lattice size or "
      "the file",
      dimsText(asked), dimsText(stated)));
}

std::string metadataValue(const GaugeHeader& header, std::string_view key) {
  for (const auto& [name, value] : header.metadata) {
    if (name == key) return value;
  }
  return {};
}

void checkPayloadEndsFile(const InputFile& file, const GaugeHeader& header) {
  const std::uint64_t bytes = header.sites() * header.siteBytes();
  const std::string what = fmt::format("links ({}, {} rows of {} bits)", dimsText(header.dims),
                                       header.rows, header.precision);
  file.require(header.payloadOffset, bytes, what);
  if (file.size() - header.payloadOffset > bytes) {
    file.fail(fmt::format(
        "the file is too long: expected {} bytes of {} after the header, found {}; check the "
        "header, or copy the file again",
        bytes, what, file.size() - header.payloadOffset));
  }
}

std::optional<std::endian> unitaryByteOrder(const InputFile& file, GaugeHeader header) {
  const std::string site = file.read(header.payloadOffset, header.siteBytes(), "links");
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    header.byteOrder = order;
    std::vector<double> link(header.linkReals()), other = link;
    decodeGaugeSites<double>(header, 0, std::as_bytes(std::span(site)),
                             {link.data(), other.data(), other.data(), other.data()});
    double deviation = 0;
    const int rowReals = 2 * header.colours;
    for (auto row = link.begin(); row != link.end(); row += rowReals)
      deviation += std::abs(std::inner_product(row, row + rowReals, row, 0.0) - 1);
    if (deviation < 1e-3) return order;
  }
  return {};
}

void failDamagedHeader(const InputFile& file, std::string_view expected, std::string_view found) {
  file.fail(fmt::format("the header is damaged: expected {}, found {}; copy the file again",
                        expected, found));
}

void failUnsupported(const InputFile& file, std::string_view kind, std::string_view remedy) {
  file.fail(fmt::format("the file is {}, which is not supported; {}", kind, remedy));
}

}  // namespace detail

GaugeHeader readGaugeHeader(const std::string& path, const std::optional<GaugeDims>& lattice,
                            std::optional<int> colours) {
  const detail::InputFile file(path);
  if (file.size() == 0) file.fail("the file is empty; copy it again from its source");
  std::optional<GaugeHeader> header = detail::parseLimeHeader(file, lattice);
  if (!header) header = detail::parseMilcHeader(file);
  if (!header) header = detail::parseNerscHeader(file);
  if (!header) header = detail::parseOpenQcdHeader(file);
  if (!header) header = detail::parseSzinHeader(file);
  if (!header) detail::refuseOtherFormat(file);
  if (lattice) detail::checkSameLattice(file, *lattice, header->dims);
  if (colours && *colours != header->colours) {
    file.fail(fmt::format(
        "the group differs: SU({}) was asked for, but the file holds SU({}); change the number of "
        "colours (Nc) or the file",
        *colours, header->colours));
  }
  header->path = path;
  header->openDirection = detail::openDirectionOf(*header);
  return *std::move(header);
}

}  // namespace latjit
