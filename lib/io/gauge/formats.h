// The header of each gauge format, read and written, and the checks that they share.
#pragma once

#include <latjit/io/parallel.h>

#include "lib/io/byte_order.h"
#include "lib/io/input_file.h"
#include "lib/io/sites/item_order.h"

namespace latjit::detail {

/// Of SU(3).
inline constexpr int kLinkReals = 18;

// Each gives nothing if the file is not of its format, and throws if it is but cannot be read.
std::optional<GaugeHeader> parseMilcHeader(const InputFile& file);
std::optional<GaugeHeader> parseNerscHeader(const InputFile& file);
std::optional<GaugeHeader> parseOpenQcdHeader(const InputFile& file);
std::optional<GaugeHeader> parseSzinHeader(const InputFile& file);
std::optional<GaugeHeader> parseLimeHeader(const InputFile& file,
                                           const std::optional<GaugeDims>& lattice);

std::string milcHeaderBytes(const GaugeHeader& header);
std::string nerscHeaderBytes(const GaugeHeader& header);
std::string openQcdHeaderBytes(const GaugeHeader& header);
std::string szinHeaderBytes(const GaugeHeader& header);

/// Empty if the key is absent.
std::string metadataValue(const GaugeHeader& header, std::string_view key);

// The formats that do not store their links site by site.

inline bool isReordered(GaugeFormat format) {
  return format == GaugeFormat::Szin || format == GaugeFormat::OpenQcd;
}
void checkExtentsSuit(const std::string& path, GaugeFormat format, const GaugeDims& dims);
/// Throws if the window is off the lattice.
GaugeDims windowDims(const std::string& path, GaugeDims lattice,
                     const std::optional<SliceWindow>& window);
/// For each item, the even sites and then the odd ones.
ItemOrder szinOrder(const GaugeDims& lattice, const std::optional<SliceWindow>& window,
                    int itemsPerSite, std::size_t itemBytes);
std::uint64_t openQcdPlace(const GaugeDims& dims, GaugeDims site, int mu);
ItemOrder linkOrder(const GaugeHeader& header, const GaugeDims& lattice,
                    const std::optional<SliceWindow>& window);
/// As readGaugeSites, for some sites of a box.
template <class Real>
GaugeDigest readReorderedLinks(const GaugeHeader& header, const SiteBox& box, SiteRange sites,
                               std::array<Real*, 4> links);

/// Where a real of a complex n x n matrix is in the transposed one.
constexpr int transposedReal(int real, int n) {
  return 2 * (real / 2 % n * n + real / 2 / n) + real % 2;
}

GaugeChecksum checksumOf(GaugeFormat format, const GaugeDigest& digest);
/// Collective.
GaugeDigest sumOverBoxes(const Geometry& geometry, GaugeDigest digest);
/// Throws unless the lattice has four dimensions.
GaugeDims dimsOf(const std::string& path, const Geometry& geometry);
void checkSameLattice(const InputFile& file, const GaugeDims& asked, const GaugeDims& stated);

/// Extents as a header claims them.
using ClaimedDims = std::array<std::int64_t, 4>;

/// Refuses extents that no lattice has, so that sizes computed from the rest cannot overflow.
GaugeDims checkedDims(const InputFile& file, const ClaimedDims& claimed);

inline std::uint64_t volumeOf(const GaugeDims& dims) {
  return std::uint64_t{1} * dims[0] * dims[1] * dims[2] * dims[3];
}

/// Such as "4x4x4x8".
std::string dimsText(const GaugeDims& dims);

/// Makes room for the links of that many sites, or says that there is not enough memory.
template <class Real>
void allocateLinks(const GaugeHeader& header, std::uint64_t sites,
                   std::array<std::vector<Real>, 4>& links);

template <class Real>
std::array<Real*, 4> linksFrom(const GaugeHeader& header, std::array<Real*, 4> links,
                               std::uint64_t site) {
  for (Real*& direction : links) direction += site * header.linkReals();
  return links;
}

/// Reads the last site. See GaugeHeader.
std::optional<int> openDirectionOf(const GaugeHeader& header);

/// Requires that the links fill the rest of the file exactly.
void checkPayloadEndsFile(const InputFile& file, const GaugeHeader& header);

/// The byte order, if any, in which the first link has rows of length 1.
std::optional<std::endian> unitaryByteOrder(const InputFile& file, GaugeHeader header);

[[noreturn]] void failDamagedHeader(const InputFile& file, std::string_view expected,
                                    std::string_view found);
[[noreturn]] void failUnsupported(const InputFile& file, std::string_view kind,
                                  std::string_view remedy = "convert it to ILDG, NERSC or MILC");

}  // namespace latjit::detail
