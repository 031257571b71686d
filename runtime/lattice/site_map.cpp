#include "runtime/lattice/site_map.h"

#include <algorithm>

#include "codegen/plan/tiles.h"

namespace latjit::detail {

SiteOrder chooseSiteOrder(const std::vector<int>& extents, int vectorBytes) {
  SiteOrder order;
  order.dimensions = static_cast<int>(extents.size());
  order.evenOdd = std::ranges::all_of(extents, [](int extent) { return extent % 2 == 0; });
  const int wanted = vectorBytes / 4;
  for (int round = 1; round < wanted; round *= 2) {
    for (int mu = order.dimensions - 1; mu >= 0 && order.laneCount() < wanted; --mu) {
      if (extents[mu] % (4 * order.lanes[mu]) == 0) order.lanes[mu] *= 2;
    }
  }
  for (int mu = 0; mu < order.dimensions && order.laneCount() == wanted; ++mu) {
    if (order.lanes[mu] > 1) order.halvedDirection = mu;
  }
  return order;
}

SiteMap::SiteMap(const std::vector<int>& extents, int vectorBytes)
    : gpu_(vectorBytes == 0), order_(chooseSiteOrder(extents, vectorBytes)) {
  int sites = 1;
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    frame_.extent[mu] = extents[mu] / order_.lanes[mu];
    frame_.stride[mu] = sites;
    frame_.rows[mu] = Divisor(mu == 0 && order_.evenOdd ? frame_.extent[0] / 2 : frame_.extent[mu]);
    sites *= frame_.extent[mu];
  }
  frame_.paritySites = order_.evenOdd ? sites / 2 : sites;
  frame_.bothParities = order_.evenOdd ? 1 : 0;
  frame_.sliceSites = frame_.paritySites / frame_.rows[order_.dimensions - 1].value;

  lanes_.resize(order_.laneCount());
  for (int lane = 0; lane < order_.laneCount(); ++lane) {
    int rank = 0;
    for (int mu = order_.dimensions - 1; mu >= 0; --mu) {
      rank = rank * order_.lanes[mu] + order_.laneCoordinate(lane, mu);
    }
    lanes_[rank] = lane;
  }
}

SiteMap SiteMap::extended(int layers) const {
  SiteMap map = *this;
  map.order_.layered = true;
  map.frame_.layers = Divisor(layers);
  return map;
}

int SiteMap::parityGroups(bool halves) const {
  if (gpu_) return (frame_.paritySites + kWarpSites - 1) / kWarpSites;
  return halves ? 2 * frame_.paritySites : frame_.paritySites;
}

int SiteMap::blockLanes(SiteType type) const {
  if (gpu_) return kWarpSites;
  return runsHalves(storedBytes(type.word) == 8) ? order_.laneCount() / 2 : order_.laneCount();
}

std::size_t SiteMap::blockBytes(SiteType type) const {
  return static_cast<std::size_t>(blockLanes(type)) * type.bytes();
}

std::size_t SiteMap::parityBytes(SiteType type) const {
  return parityGroups(runsHalves(storedBytes(type.word) == 8)) * blockBytes(type) *
         frame_.layers.value;
}

SiteMap::Place SiteMap::locate(SiteType type, const Extents& site) const {
  int rank = 0;
  int subLattice = 0;
  int parity = 0;
  for (int mu = order_.dimensions - 1; mu >= 0; --mu) {
    rank += site[mu] % frame_.extent[mu] * frame_.stride[mu];
    subLattice = subLattice * order_.lanes[mu] + site[mu] / frame_.extent[mu];
    parity ^= site[mu] & frame_.bothParities;
  }
  return place(type, rank, parity, lanes_[subLattice],
               order_.layered ? site[order_.dimensions] : 0);
}

SiteMap::Place SiteMap::place(SiteType type, int rank, int parity, int lane, int layer) const {
  const std::size_t position = rank >> frame_.bothParities;
  const int lanes = blockLanes(type);
  const auto start = [&](std::size_t block) {
    return (block * frame_.layers.value + layer) * blockBytes(type);
  };
  if (gpu_) return {parity, start(position / kWarpSites), static_cast<int>(position % kWarpSites)};
  const int half = lane >= lanes ? 1 : 0;
  return {parity, start(half * frame_.paritySites + position), lane - half * lanes};
}

std::vector<SiteMap::WordPlace> SiteMap::wordPlaces(SiteType type) const {
  const Chunking chunking(inTiles(type));
  const int lanes = blockLanes(type);
  std::vector<WordPlace> places;
  for (int i = 0; i < type.words(); ++i) {
    const int word = placeInTiles(type, i);
    const int inUnit = word % chunking.unitWords;
    const int chunkWords = inUnit < chunking.tailStart ? chunking.chunkWords : chunking.tailWords;
    const int inChunk = gpu_ ? inUnit % chunking.chunkWords : 0;
    places.push_back({((word - inChunk) * lanes + inChunk) * chunking.wordBytes,
                      (gpu_ ? chunkWords : 1) * chunking.wordBytes});
  }
  return places;
}

}  // namespace latjit::detail
