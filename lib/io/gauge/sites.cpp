// From the stored bytes of sites to links and checksums. A site's share of a checksum depends only
// on its bytes and its number, so any ranges may be decoded in any order.
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "lib/io/gauge/formats.h"
#include "lib/io/scidac/frame.h"
#include "lib/io/threads.h"

namespace latjit {
namespace {

using detail::kLinkReals;

/// What one thread reads in order, so that the system reads ahead.
constexpr std::uint64_t kPiecesInTurn = 64;

using detail::loadNumber;
using Bytes = std::span<const std::byte>;

/// The XOR of the pieces of `period` bytes; no longer than `stored`.
std::vector<std::byte> fold(Bytes stored, std::size_t period) {
  std::vector folded(stored.begin(), stored.begin() + std::min(stored.size(), period));
  std::byte* const into = folded.data();
  for (std::size_t at = period; at < stored.size(); at += period) {
    const std::byte* const from = &stored[at];
    const std::size_t count = std::min(period, stored.size() - at);
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) into[i] ^= from[i];
  }
  return folded;
}

/// XORs every 32-bit word, rotated by its index mod 29 and mod 31. The rotations repeat after
/// 29 * 31 words and commute with XOR, so the data is first folded onto that period.
GaugeChecksum milcSums(Bytes stored, std::uint64_t firstWord, std::endian order) {
  const std::vector<std::byte> folded = fold(stored, 29 * 31 * sizeof(std::uint32_t));
  GaugeChecksum sums{};
  for (std::size_t i = 0; i < folded.size() / 4; ++i) {
    const auto word = loadNumber<std::uint32_t>(&folded[4 * i], order);
    sums[0] ^= std::rotl(word, static_cast<int>((firstWord + i) % 29));
    sums[1] ^= std::rotl(word, static_cast<int>((firstWord + i) % 31));
  }
  return sums;
}

template <std::endian kOrder>
std::uint32_t nerscSum(Bytes stored) {
  std::uint32_t sum = 0;
  for (std::size_t at = 0; at < stored.size(); at += 4) {
    sum += loadNumber<std::uint32_t>(&stored[at], kOrder);
  }
  return sum;
}

/// Row 2 = conj(row 0 x row 1).
void completeLink(double (&u)[kLinkReals]) {
  for (int k = 0; k < 3; ++k) {
    const int i = 2 * ((k + 1) % 3), j = 2 * ((k + 2) % 3);
    const double *a = u, *b = u + 6;
    u[12 + 2 * k] = (a[i] * b[j] - a[i + 1] * b[j + 1]) - (a[j] * b[i] - a[j + 1] * b[i + 1]);
    u[13 + 2 * k] = (a[j] * b[i + 1] + a[j + 1] * b[i]) - (a[i] * b[j + 1] + a[i + 1] * b[j]);
  }
}

/// Returns the first of the `count` links that is not finite as a Real, or kNoLink.
template <class Stored, std::endian kOrder, int kRows, class Real>
std::uint64_t convertLinks(const std::byte* stored, std::size_t count, std::array<Real*, 4> links) {
  std::uint64_t firstNonFinite = GaugeDigest::kNoLink;
  for (std::size_t link = 0; link < count; ++link, stored += 6 * kRows * sizeof(Stored)) {
    double u[kLinkReals];
#pragma GCC unroll 18
    for (int i = 0; i < 6 * kRows; ++i)
      u[i] = loadNumber<Stored>(stored + i * sizeof(Stored), kOrder);
    if constexpr (kRows == 2) completeLink(u);
    Real* out = links[link % 4] + link / 4 * kLinkReals;
    Real zero = 0;  // 0 * x is NaN unless x is finite.
#pragma GCC unroll 18
    for (int i = 0; i < kLinkReals; ++i) {
      out[i] = static_cast<Real>(u[i]);
      zero += 0 * out[i];
    }
    if (zero != 0) firstNonFinite = std::min<std::uint64_t>(firstNonFinite, link);
  }
  return firstNonFinite;
}

/// The same for whole links of any size.
template <std::endian kOrder, class Real>
std::uint64_t convertWholeLinks(const GaugeHeader& header, const std::byte* stored,
                                std::size_t count, std::array<Real*, 4> links) {
  std::uint64_t firstNonFinite = GaugeDigest::kNoLink;
  for (std::size_t link = 0; link < count; ++link) {
    Real* const out = links[link % 4] + link / 4 * header.linkReals();
    for (int i = 0; i < header.linkReals(); ++i, stored += header.precision / 8) {
      out[i] = static_cast<Real>(header.precision == 32 ? loadNumber<float>(stored, kOrder)
                                                        : loadNumber<double>(stored, kOrder));
      if (!std::isfinite(out[i])) firstNonFinite = std::min<std::uint64_t>(firstNonFinite, link);
    }
  }
  return firstNonFinite;
}

template <std::endian kOrder, class Real>
GaugeDigest decodeInOrder(const GaugeHeader& header, std::uint64_t firstSite, Bytes stored,
                          std::array<Real*, 4> links) {
  GaugeDigest digest;
  digest.sites = stored.size() / header.siteBytes();
  if (header.format == GaugeFormat::Milc) {
    digest.xorSums = milcSums(stored, firstSite * (header.siteBytes() / 4), kOrder);
  } else if (header.format == GaugeFormat::Nersc) {
    digest.wordSum = nerscSum<kOrder>(stored);
  } else if (header.checksum) {
    digest.xorSums = detail::scidacSums(stored, firstSite, header.siteBytes());
  }
  const auto convert = header.precision == 32
                           ? (header.rows == 2 ? convertLinks<float, kOrder, 2, Real>
                                               : convertLinks<float, kOrder, 3, Real>)
                           : (header.rows == 2 ? convertLinks<double, kOrder, 2, Real>
                                               : convertLinks<double, kOrder, 3, Real>);
  const std::uint64_t link =
      header.colours == 3
          ? convert(stored.data(), 4 * digest.sites, links)
          : convertWholeLinks<kOrder>(header, stored.data(), 4 * digest.sites, links);
  if (link != GaugeDigest::kNoLink) digest.firstNonFiniteLink = 4 * firstSite + link;
  return digest;
}

void checkRange(const GaugeHeader& header, std::uint64_t firstSite, std::uint64_t count) {
  if (firstSite <= header.sites() && count <= header.sites() - firstSite) return;
  detail::failInFile(header.path,
                     fmt::format("{} sites from site {} were asked for, but the file has {}", count,
                                 firstSite, header.sites()));
}

}  // namespace

/// Mixes in the CRC-32 of every site. crc(a) ^ crc(b) = crc(a ^ b) ^ crc(0), so the sites that get
/// the same rotation are first folded into one, which is several times faster than their CRCs.
GaugeChecksum detail::scidacSums(Bytes stored, std::uint64_t firstSite, std::size_t siteBytes) {
  const auto crc = [&](const std::byte* site) {
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(site), siteBytes));
  };
  const std::size_t sites = stored.size() / siteBytes;
  const std::uint32_t ofZeros = sites > 29 ? crc(std::vector<std::byte>(siteBytes).data()) : 0;
  GaugeChecksum sums{};
  for (int which = 0; which < 2; ++which) {
    const std::size_t period = which == 0 ? 29 : 31;
    const std::vector<std::byte> folded = fold(stored.first(sites * siteBytes), period * siteBytes);
    for (std::size_t site = 0; site < std::min(sites, period); ++site) {
      const std::size_t further = (sites - 1 - site) / period;
      sums[which] ^= std::rotl(crc(&folded[site * siteBytes]) ^ (further % 2 == 1 ? ofZeros : 0),
                               static_cast<int>((firstSite + site) % period));
    }
  }
  return sums;
}

std::optional<int> detail::openDirectionOf(const GaugeHeader& header) {
  const std::vector<double> zeros(header.linkReals());
  std::array u{zeros, zeros, zeros, zeros};
  readGaugeSites<double>(header, header.sites() - 1, 1,
                         {u[0].data(), u[1].data(), u[2].data(), u[3].data()});
  if (std::ranges::count(u, zeros) != 1) return {};
  return static_cast<int>(std::ranges::find(u, zeros) - u.begin());
}

GaugeDigest& GaugeDigest::operator+=(const GaugeDigest& other) {
  sites += other.sites;
  xorSums = {xorSums[0] ^ other.xorSums[0], xorSums[1] ^ other.xorSums[1]};
  wordSum += other.wordSum;
  firstNonFiniteLink = std::min(firstNonFiniteLink, other.firstNonFiniteLink);
  return *this;
}

template <GaugeReal Real>
GaugeDigest decodeGaugeSites(const GaugeHeader& header, std::uint64_t firstSite, Bytes stored,
                             std::array<Real*, 4> links) {
  if (detail::isReordered(header.format)) {
    detail::failInFile(header.path, "this format does not store whole sites; use readGaugeSites");
  }
  if (stored.size() % header.siteBytes() != 0) {
    detail::failInFile(header.path, fmt::format("expected whole sites of {} bytes, found {} bytes",
                                                header.siteBytes(), stored.size()));
  }
  checkRange(header, firstSite, stored.size() / header.siteBytes());
  return header.byteOrder == std::endian::big
             ? decodeInOrder<std::endian::big>(header, firstSite, stored, links)
             : decodeInOrder<std::endian::little>(header, firstSite, stored, links);
}

template <GaugeReal Real>
GaugeDigest readGaugeSites(const GaugeHeader& header, std::uint64_t firstSite, std::uint64_t count,
                           std::array<Real*, 4> links, std::size_t pieceBytes) {
  checkRange(header, firstSite, count);
  if (detail::isReordered(header.format)) {
    const std::vector extents(header.dims.begin(), header.dims.end());
    return detail::readReorderedLinks(header, {extents, extents, {0, 0, 0, 0}}, {firstSite, count},
                                      links);
  }
  const detail::InputFile file(header.path);
  const std::size_t siteBytes = header.siteBytes();
  const std::uint64_t pieceSites = std::max<std::size_t>(pieceBytes / siteBytes, 1);
  GaugeDigest digest;
  std::mutex lock;
  detail::inThreads(
      count, kPiecesInTurn * pieceSites, [&](std::uint64_t first, std::uint64_t share) {
        std::vector<std::byte> buffer(std::min(pieceSites, share) * siteBytes);
        GaugeDigest part;
        for (std::uint64_t site = first; site < first + share; site += pieceSites) {
          const std::span piece(buffer.data(),
                                std::min(pieceSites, first + share - site) * siteBytes);
          file.read(header.payloadOffset + (firstSite + site) * siteBytes, piece, "links");
          part += decodeGaugeSites(header, firstSite + site, piece,
                                   detail::linksFrom(header, links, site));
        }
        const std::lock_guard guard(lock);
        digest += part;
      });
  return digest;
}

template GaugeDigest decodeGaugeSites(const GaugeHeader&, std::uint64_t, Bytes,
                                      std::array<float*, 4>);
template GaugeDigest decodeGaugeSites(const GaugeHeader&, std::uint64_t, Bytes,
                                      std::array<double*, 4>);
template GaugeDigest readGaugeSites(const GaugeHeader&, std::uint64_t, std::uint64_t,
                                    std::array<float*, 4>, std::size_t);
template GaugeDigest readGaugeSites(const GaugeHeader&, std::uint64_t, std::uint64_t,
                                    std::array<double*, 4>, std::size_t);

}  // namespace latjit
