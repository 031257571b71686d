// The header parser of each gauge format, and the checks that they share.
#pragma once

#include <latjit/io/gauge_file.h>

#include <cstring>

#include "input_file.h"

namespace latjit::detail {

inline constexpr int kLinkReals = 18;

// Each gives nothing if the file is not of its format, and throws if it is but cannot be read.
std::optional<GaugeHeader> parseMilcHeader(const InputFile& file);
std::optional<GaugeHeader> parseNerscHeader(const InputFile& file);
std::optional<GaugeHeader> parseLimeHeader(const InputFile& file,
                                           const std::optional<GaugeDims>& lattice);

/// Extents as a header claims them.
using ClaimedDims = std::array<std::int64_t, 4>;

/// Refuses extents that no lattice has, so that sizes computed from the rest cannot overflow.
GaugeDims checkedDims(const InputFile& file, const ClaimedDims& claimed);

/// Such as "4x4x4x8".
std::string dimsText(const GaugeDims& dims);

/// Makes room for the links of that many sites, or says that there is not enough memory.
template <class Real>
void allocateLinks(const GaugeHeader& header, std::uint64_t sites,
                   std::array<std::vector<Real>, 4>& links);

/// Requires that the links fill the rest of the file exactly.
void checkPayloadEndsFile(const InputFile& file, const GaugeHeader& header);

/// The byte order, if any, in which the first link has rows of length 1.
std::optional<std::endian> unitaryByteOrder(const InputFile& file, GaugeHeader header);

[[noreturn]] void failDamagedHeader(const InputFile& file, std::string_view expected,
                                    std::string_view found);
[[noreturn]] void failUnsupported(const InputFile& file, std::string_view kind,
                                  std::string_view remedy = "convert it to ILDG, NERSC or MILC");

inline std::uint32_t swapBytes(std::uint32_t word) { return __builtin_bswap32(word); }
inline std::uint64_t swapBytes(std::uint64_t word) { return __builtin_bswap64(word); }

/// The 4- or 8-byte number that is stored at `bytes` in the given order.
template <class T>
T loadNumber(const void* bytes, std::endian order) {
  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> word;
  std::memcpy(&word, bytes, sizeof word);
  return std::bit_cast<T>(order == std::endian::native ? word : swapBytes(word));
}

}  // namespace latjit::detail
