// In a box of any extents, the sites at places 2k and 2k + 1 have opposite parities: they are
// neighbours along the first even extent or, before that, a step apart in a box of odd extents,
// where parity alternates. So a site is the k-th of its parity. The layers of an extended lattice
// follow one another within each parity.
#include <latjit/detail/site_order.h>

#include <cstdlib>
#include <numeric>

#include "runtime/lattice/lattice.h"
#include "runtime/ranks/grid.h"

namespace latjit::detail {
namespace {

int parityOf(const std::vector<int>& site) { return std::reduce(site.begin(), site.end()) & 1; }

/// In one layer.
int evenSitesFrom(const Geometry& geometry, int originParity) {
  return static_cast<int>((geometry.parent().localVolume() + 1 - originParity) / 2);
}

}  // namespace

int evenSites(const Geometry& geometry) {
  return evenSitesFrom(geometry, parityOf(geometry.localOrigin())) * geometry.lattice()->layers();
}

int numberOfSite(const Geometry& geometry, const std::vector<int>& site) {
  geometry.ownerOf(site);  // checks it
  const Lattice& lattice = *geometry.lattice();
  int place = 0;
  int originParity = 0;
  for (int mu = geometry.parent().dimensions() - 1; mu >= 0; --mu) {
    const int extent = geometry.localExtents()[mu];
    place = place * extent + site[mu] % extent;
    originParity ^= (site[mu] - site[mu] % extent) & 1;
  }
  const int parity = lattice.parityOf(site);
  const int layer = lattice.parent ? site.back() : 0;
  return place / 2 + layer * evenSitesFrom(geometry, originParity ^ parity) +
         parity * evenSitesFrom(geometry, originParity) * lattice.layers();
}

std::vector<int> siteOfNumber(const Geometry& geometry, int rank, int number) {
  const std::vector<int>& extents = geometry.localExtents();
  std::vector<int> origin =
      gridCoordinates(geometry.grid(), geometry.lattice()->distributed() ? rank : 0);
  for (std::size_t mu = 0; mu < origin.size(); ++mu) origin[mu] *= extents[mu];
  const auto siteAt = [&](int place) {
    std::vector<int> site = origin;
    for (std::size_t mu = 0; mu < site.size(); ++mu) {
      site[mu] += place % extents[mu];
      place /= extents[mu];
    }
    return site;
  };
  const int evens = evenSitesFrom(geometry, parityOf(origin)) * geometry.lattice()->layers();
  const int parity = number >= evens ? 1 : 0;
  const int inLayer = evenSitesFrom(geometry, parityOf(origin) ^ parity);
  const auto [layer, inParity] = std::div(number - parity * evens, inLayer);
  std::vector<int> site = siteAt(2 * inParity);
  if (parityOf(site) != parity) site = siteAt(2 * inParity + 1);
  if (geometry.lattice()->parent) site.back() = layer;
  return site;
}

std::vector<int> siteNumbers(const Geometry& geometry) {
  std::vector<int> numbers;
  numbers.reserve(geometry.localVolume());
  std::vector<int> site = geometry.localOrigin();
  int next[] = {0, evenSites(geometry)};
  do {
    numbers.push_back(next[geometry.lattice()->parityOf(site)]++);
  } while (geometry.nextLocalSite(site));
  return numbers;
}

}  // namespace latjit::detail
