// SZIN gauge files. The header is all 4-byte words: the lengths of the date and the banner, a spare
// word, those texts with a word for each character, the version, its parameters, the extents, the
// seed and a table that nothing uses. It has no magic number.
#include <fmt/core.h>

#include "lib/io/gauge/formats.h"
#include "lib/io/text.h"

namespace latjit::detail {
namespace {

constexpr std::uint64_t kLongestDate = 99, kLongestBanner = 1 << 16;
constexpr std::uint64_t kSeedWords = 4, kTableWords = 820;
constexpr std::array<std::uint64_t, 7> kParameterWords{7, 9, 10, 12, 13, 17, 25};  // by version
/// From this version on, the kind of fermion comes before Nd and Nc.
constexpr std::uint64_t kFirstWithFermion = 5;

std::optional<GaugeHeader> parseSzinAs(const InputFile& file, std::endian order) {
  const auto word = [&](std::uint64_t index) -> std::uint64_t {
    return loadNumber<std::uint32_t>(file.read(4 * index, 4, "SZIN header").data(), order);
  };
  const auto text = [&](std::uint64_t first, std::uint64_t length) {
    std::string characters;
    for (std::uint64_t i = 0; i < length; ++i) characters += static_cast<char>(word(first + i));
    return std::string(trim(characters.substr(0, characters.find('\0'))));
  };
  if (file.size() < 8) return {};
  const std::uint64_t dateLength = word(0), bannerLength = word(1);
  const std::uint64_t versionAt = 3 + dateLength + bannerLength;
  if (dateLength < 1 || dateLength > kLongestDate || bannerLength > kLongestBanner ||
      file.size() < 4 * (versionAt + 1)) {
    return {};
  }
  const std::uint64_t version = word(versionAt);
  if (version < 1 || version > kParameterWords.size()) return {};

  const std::uint64_t ndAt = versionAt + (version < kFirstWithFermion ? 1 : 2);
  if (word(ndAt) != 4 || word(ndAt + 1) != 3) {
    failUnsupported(file, fmt::format("SZIN with Nd = {} and Nc = {}", word(ndAt), word(ndAt + 1)),
                    "give an SU(3) field in four dimensions");
  }
  const std::uint64_t dimsAt = versionAt + 1 + kParameterWords[version - 1];
  ClaimedDims dims{};
  for (int mu = 0; mu < 4; ++mu) dims[mu] = static_cast<std::int32_t>(word(dimsAt + mu));

  GaugeHeader header;
  header.format = GaugeFormat::Szin;
  header.dims = checkedDims(file, dims);
  header.byteOrder = order;
  header.payloadOffset = 4 * (dimsAt + 4 + kSeedWords + kTableWords);
  header.metadata = {{"cfg_version", std::to_string(version)},
                     {"date", text(3, dateLength)},
                     {"banner", text(3 + dateLength, bannerLength)}};
  checkExtentsSuit(file.path(), header.format, header.dims);
  checkPayloadEndsFile(file, header);
  return header;
}

}  // namespace

std::optional<GaugeHeader> parseSzinHeader(const InputFile& file) {
  if (auto header = parseSzinAs(file, std::endian::big)) return header;
  return parseSzinAs(file, std::endian::little);
}

std::string szinHeaderBytes(const GaugeHeader& header) {
  constexpr std::uint64_t kDefaultSeed = 11;
  const std::string date = metadataValue(header, "date").substr(0, kLongestDate - 1) + '\0';
  const std::string banner = std::string("latjit") + '\0';
  std::vector<std::uint64_t> words{date.size(), banner.size(), 0};
  for (const unsigned char character : date + banner) words.push_back(character);
  const std::size_t versionAt = words.size();
  words.insert(words.end(), {kParameterWords.size(), 0, 4, 3});
  words.resize(versionAt + 1 + kParameterWords.back());
  words.insert(words.end(), header.dims.begin(), header.dims.end());
  words.push_back(kDefaultSeed);
  words.resize(words.size() + kSeedWords - 1 + kTableWords);

  std::string bytes;
  for (const std::uint64_t word : words)
    appendNumber(bytes, static_cast<std::uint32_t>(word), header.byteOrder);
  return bytes;
}

GaugeDims windowDims(const std::string& path, GaugeDims lattice,
                     const std::optional<SliceWindow>& window) {
  if (!window) return lattice;
  const auto [direction, first, last] = *window;
  if (direction < 0 || direction > 3 || std::min(first, last) < 0 ||
      std::max(first, last) >= lattice[direction]) {
    failInFile(path, fmt::format("the slices {} to {} in direction {} are not on the lattice {}",
                                 first, last, direction, dimsText(lattice)));
  }
  lattice[direction] = (last - first + lattice[direction]) % lattice[direction] + 1;
  return lattice;
}

ItemOrder szinOrder(const GaugeDims& lattice, const std::optional<SliceWindow>& window,
                    int itemsPerSite, std::size_t itemBytes) {
  const GaugeDims dims = windowDims("", lattice, window);
  const std::uint64_t sites = volumeOf(dims);
  const auto place = [=](GaugeDims site, int item) -> std::optional<std::uint64_t> {
    if (window) {
      const int mu = window->direction;
      site[mu] = (site[mu] - window->first + lattice[mu]) % lattice[mu];
      if (site[mu] >= dims[mu]) return {};
    }
    std::uint64_t rank = 0;
    for (int mu = 3; mu >= 0; --mu) rank = rank * dims[mu] + site[mu];
    const int parity = (site[0] + site[1] + site[2] + site[3]) % 2;
    return (2 * item + parity) * (sites / 2) + rank / 2;
  };
  return {itemsPerSite, itemBytes, sites * itemsPerSite, place};
}

}  // namespace latjit::detail
