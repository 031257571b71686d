// SZIN propagators: kappa, then the even sites and the odd ones, with spin and colour transposed.
#include <fmt/format.h>
#include <latjit/io/quark_file.h>
#include <latjit/ranks.h>

#include <cmath>

#include "lib/io/gauge/formats.h"
#include "runtime/ranks/communicator.h"

namespace latjit {
namespace detail {
namespace {

constexpr int kPropagatorReals = 16 * kLinkReals;

/// Where a real of a propagator goes when spin and colour are both transposed.
int transposedInPropagator(int real) {
  return transposedReal(2 * (real / kLinkReals), 4) / 2 * kLinkReals +
         transposedReal(real % kLinkReals, 3);
}

int precisionBySize(const InputFile& file, const GaugeDims& lattice) {
  checkExtentsSuit(file.path(), GaugeFormat::Szin, lattice);
  const std::uint64_t reals = 1 + kPropagatorReals * volumeOf(lattice);
  if (file.size() == 4 * reals || file.size() == 8 * reals) return 8 * file.size() / reals;
  file.fail(fmt::format(
      "expected a SZIN propagator of {}, which takes {} or {} bytes, found {}; the file is "
      "truncated, or of another kind or lattice",
      dimsText(lattice), 4 * reals, 8 * reals, file.size()));
}

void requireFinite(const std::string& path, const std::vector<double>& reals, int precision) {
  for (const double real : reals) {
    if (std::isfinite(precision == 32 ? static_cast<float>(real) : real)) continue;
    failInFile(path, "the propagator is not finite; check the run that made it");
  }
}

}  // namespace
}  // namespace detail

int szinPropagatorPrecision(const std::string& path, const GaugeDims& lattice) {
  return std::stoi(Ranks::fromFirst(
      [&] { return std::to_string(detail::precisionBySize(detail::InputFile(path), lattice)); }));
}

std::vector<double> readSzinPropagatorBox(const std::string& path, const Geometry& geometry) {
  using namespace detail;
  const GaugeDims lattice = dimsOf(path, geometry);
  std::vector<double> reals;
  requireOnEveryRank(path, path, geometry);
  together(ranksSharing(geometry), [&] {
    const InputFile file(path);
    const std::size_t realBytes = precisionBySize(file, lattice) / 8;
    const std::uint64_t sites = geometry.localVolume();
    reals.resize(sites * kPropagatorReals);
    const auto take = [&](std::uint64_t site, const std::byte* stored) {
      for (int i = 0; i < kPropagatorReals; ++i, stored += realBytes) {
        reals[site * kPropagatorReals + transposedInPropagator(i)] =
            realBytes == 8 ? loadNumber<double>(stored, std::endian::big)
                           : loadNumber<float>(stored, std::endian::big);
      }
    };
    readItems(file, realBytes, szinOrder(lattice, {}, 1, kPropagatorReals * realBytes),
              boxOf(geometry), {0, sites}, take);
    requireFinite(path, reals, 64);
  });
  return reals;
}

void writeSzinPropagatorBox(const std::string& path, const Geometry& geometry,
                            const std::vector<double>& reals, int precision,
                            const std::optional<SliceWindow>& window) {
  using namespace detail;
  const GaugeDims lattice = dimsOf(path, geometry);
  checkExtentsSuit(path, GaugeFormat::Szin, windowDims(path, lattice, window));
  if ((precision != 32 && precision != 64) ||
      std::ssize(reals) != geometry.localVolume() * kPropagatorReals) {
    failInFile(path, fmt::format("{} reals of {} bits were given: give {} a site, of 32 or 64",
                                 reals.size(), precision, kPropagatorReals));
  }
  together(ranksSharing(geometry), [&] { requireFinite(path, reals, precision); });

  const std::size_t realBytes = precision / 8;
  SiteFileWriter file(path, geometry);
  file.append(std::string(realBytes, '\0'));  // kappa, which Chroma too writes as 0
  const auto fill = [&](std::uint64_t site, std::byte* stored) {
    for (int i = 0; i < kPropagatorReals; ++i, stored += realBytes) {
      const double real = reals[site * kPropagatorReals + transposedInPropagator(i)];
      if (precision == 64) {
        storeNumber(real, stored, std::endian::big);
      } else {
        storeNumber(static_cast<float>(real), stored, std::endian::big);
      }
    }
  };
  appendItems(file, geometry, szinOrder(lattice, window, 1, kPropagatorReals * realBytes), fill);
  file.commit();
}

}  // namespace latjit
