// The MILC binary header: magic number, extents, date, site order and two checksums, in the byte
// order of the whole file. The links are 3x3 and 32-bit.
#include "lib/io/gauge/formats.h"
#include "lib/io/text.h"

namespace latjit::detail {
namespace {

constexpr std::uint32_t kMagic = 20103;
constexpr std::uint32_t kOldMagics[] = {59354, 53546};
constexpr std::size_t kDimsAt = 4, kDateAt = 20, kOrderAt = 84, kChecksumAt = 88, kLinksAt = 96;

GaugeHeader parseFields(const InputFile& file, std::endian order) {
  const std::string bytes = file.read(0, kLinksAt, "MILC header");
  const auto word = [&](std::size_t at) { return loadNumber<std::uint32_t>(&bytes[at], order); };
  ClaimedDims dims{};
  for (int mu = 0; mu < 4; ++mu) dims[mu] = static_cast<std::int32_t>(word(kDimsAt + 4 * mu));

  GaugeHeader header;
  header.format = GaugeFormat::Milc;
  header.dims = checkedDims(file, dims);
  if (word(kOrderAt) != 0) {
    failUnsupported(file, "a MILC checkpoint with its own site order",
                    "have MILC write it with save_serial");
  }
  header.byteOrder = order;
  header.payloadOffset = kLinksAt;
  header.checksum = GaugeChecksum{word(kChecksumAt), word(kChecksumAt + 4)};
  const std::string date = bytes.substr(kDateAt, kOrderAt - kDateAt);
  header.metadata.emplace_back("date", trim(date.substr(0, date.find('\0'))));
  checkPayloadEndsFile(file, header);
  return header;
}

}  // namespace

std::string milcHeaderBytes(const GaugeHeader& header) {
  std::string bytes;
  appendNumber(bytes, kMagic, header.byteOrder);
  for (const int extent : header.dims) appendNumber(bytes, extent, header.byteOrder);
  bytes += metadataValue(header, "date").substr(0, kOrderAt - kDateAt - 1);
  bytes.resize(kChecksumAt);
  for (const std::uint32_t sum : *header.checksum) appendNumber(bytes, sum, header.byteOrder);
  return bytes;
}

std::optional<GaugeHeader> parseMilcHeader(const InputFile& file) {
  const std::string start = file.start(4);
  if (start.size() < 4) return {};
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    const auto magic = loadNumber<std::uint32_t>(start.data(), order);
    if (magic == kMagic) return parseFields(file, order);
    for (const std::uint32_t old : kOldMagics) {
      if (magic == old) failUnsupported(file, "in a MILC format older than version 5");
    }
  }
  return {};
}

}  // namespace latjit::detail
