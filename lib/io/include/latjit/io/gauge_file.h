// Reads SU(3) gauge configurations in the MILC, ILDG, SciDAC, NERSC, SZIN and openQCD formats into
// host arrays, and those of SU(N) in the ILDG and SciDAC formats.
//
//   const GaugeHeader header = readGaugeHeader(path, lattice);
//   const GaugeLinks<double> file = readGaugeLinks<double>(header);
//
// Sites are numbered with x fastest and t slowest. The array of one direction holds 2 N^2 reals a
// site: a matrix, row by row, real part first. Links are as stored, not reunitarised. Every
// failure is an Error whose message starts with the file's name.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace latjit {

class XmlWriter;

/// `BareLime` is a LIME file of links that does not state its lattice.
enum class GaugeFormat { Milc, Ildg, Scidac, BareLime, Nersc, Szin, OpenQcd };

/// "MILC", "ILDG", "SciDAC", "LIME", "NERSC", "SZIN" or "openQCD".
std::string_view formatName(GaugeFormat format);

inline bool isLimeFormat(GaugeFormat format) {
  return format == GaugeFormat::Ildg || format == GaugeFormat::Scidac ||
         format == GaugeFormat::BareLime;
}

/// The extents x, y, z, t.
using GaugeDims = std::array<int, 4>;

/// MILC's sum29 and sum31, SciDAC's suma and sumb, or NERSC's sum and a zero.
using GaugeChecksum = std::array<std::uint32_t, 2>;

/// All that a file says about its links.
struct GaugeHeader {
  std::string path;
  GaugeFormat format = GaugeFormat::Milc;
  GaugeDims dims{};
  int precision = 32;  ///< Bits in a stored real.
  int rows = 3;        ///< Stored rows of a link; with 2 of 3, the third is conj(row 0 x row 1).
  std::endian byteOrder = std::endian::big;
  /// Site r starts at byte payloadOffset + r * siteBytes(), but for SZIN and openQCD.
  std::uint64_t payloadOffset = 0;
  std::optional<GaugeChecksum> checksum;
  std::optional<double> plaquette;  ///< Mean of Re tr U_P / N; see verifyGaugeObservables.
  std::optional<double> linkTrace;  ///< Mean of Re tr U / N.
  /// No header states it: a field is open in a direction if the last site has a link of 0 along
  /// that, and along no other.
  std::optional<int> openDirection;
  /// MILC's and SZIN's date, the lines of a NERSC header, or ILDG's logical file name (lfn).
  std::vector<std::pair<std::string, std::string>> metadata;
  std::string fileText;    ///< SciDAC's user file record, which need not be XML.
  std::string recordText;  ///< SciDAC's user record for the links, likewise.
  int colours = 3;

  std::uint64_t sites() const {
    return static_cast<std::uint64_t>(dims[0]) * dims[1] * dims[2] * dims[3];
  }
  std::size_t siteBytes() const { return static_cast<std::size_t>(rows) * colours * precision; }
  /// Of a whole link, on the host.
  int linkReals() const { return 2 * colours * colours; }
};

/// Recognises the format by content, and checks the header against the file's size and against
/// `lattice` and `colours`, if those are given. A bare LIME file needs `lattice`, and is of SU(3).
GaugeHeader readGaugeHeader(const std::string& path, const std::optional<GaugeDims>& lattice = {},
                            std::optional<int> colours = 3);

template <class Real>
concept GaugeReal = std::same_as<Real, float> || std::same_as<Real, double>;

template <GaugeReal Real>
struct GaugeLinks {
  std::array<std::vector<Real>, 4> links;  ///< The directions x, y, z, t.
  std::optional<std::string> warning;      ///< For the user: the file has no checksum.
};

/// Reads all the links, and verifies that they match the checksum and are finite.
template <GaugeReal Real>
GaugeLinks<Real> readGaugeLinks(const GaugeHeader& header);

/// Throws unless the values measured on the links match those in the header, where it has any.
void verifyGaugeObservables(const GaugeHeader& header, double plaquette, double linkTrace);

/// The stored checksum in hexadecimal, such as "02352c05 d137321d"; empty if there is none.
std::string checksumText(const GaugeHeader& header);

/// Writes the one element that Chroma puts inside <Config_info>.
void writeGaugeRecord(XmlWriter& xml, const GaugeHeader& header);

// Reading in parts: cover every site once, in any order, add up the digests and verify their sum.

/// What some sites contribute to the checks of the whole file.
struct GaugeDigest {
  static constexpr std::uint64_t kNoLink = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t sites = 0;
  GaugeChecksum xorSums{};                     ///< MILC and SciDAC.
  std::uint32_t wordSum = 0;                   ///< NERSC.
  std::uint64_t firstNonFiniteLink = kNoLink;  ///< 4 * site + direction.

  GaugeDigest& operator+=(const GaugeDigest& other);
  bool operator==(const GaugeDigest&) const = default;
};

/// Converts the stored bytes of whole sites, from `firstSite` on, to links[mu][0], links[mu][1]...
/// SZIN and openQCD do not store whole sites, and are refused.
template <GaugeReal Real>
GaugeDigest decodeGaugeSites(const GaugeHeader& header, std::uint64_t firstSite,
                             std::span<const std::byte> stored, std::array<Real*, 4> links);

/// Reads and decodes `count` sites, each thread holding at most `pieceBytes` of the file (or one
/// site) at once; for SZIN and openQCD, 256 KiB.
template <GaugeReal Real>
GaugeDigest readGaugeSites(const GaugeHeader& header, std::uint64_t firstSite, std::uint64_t count,
                           std::array<Real*, 4> links, std::size_t pieceBytes = 1 << 18);

/// Throws on a wrong checksum or a link that is not finite. Returns a warning for the user if the
/// file has no checksum.
[[nodiscard]] std::optional<std::string> verifyGaugeDigest(const GaugeHeader& header,
                                                           const GaugeDigest& digest);

}  // namespace latjit
