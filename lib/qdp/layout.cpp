#include <fmt/format.h>
#include <latjit/detail/site_order.h>
#include <latjit/error.h>
#include <latjit/qdp/layout.h>
#include <latjit/ranks.h>
#include <qdp_util.h>

#include <limits>
#include <mutex>

namespace QDP {

using latjit::defaultGeometry;

int Layout::vol() {
  const std::int64_t volume = latjit::Layout::vol();
  if (volume <= std::numeric_limits<int>::max()) return static_cast<int>(volume);
  throw latjit::Error(
      fmt::format("Layout::vol() is an int, and the lattice has {} sites: use "
                  "latjit::Layout::vol()",
                  volume));
}

LatticeInteger Layout::latticeCoordinate(int direction) {
  return latjit::Layout::latticeCoordinate(direction);
}

int Layout::numNodes() { return latjit::Ranks::count(); }
int Layout::nodeNumber() { return latjit::Ranks::self(); }
bool Layout::primaryNode() { return latjit::Ranks::primary(); }

namespace {

/// In place if the size allows, so that pointers to the members stay valid. The threads of a host
/// loop may ask together.
const multi1d<int>& refreshed(multi1d<int>& kept, const multi1d<int>& current) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (kept.toVector() != current.toVector()) kept = current;
  return kept;
}

}  // namespace

const multi1d<int>& Layout::logicalSize() {
  static multi1d<int> grid;
  return refreshed(grid, defaultGeometry().grid());
}

const multi1d<int>& Layout::nodeCoord() {
  static multi1d<int> place;
  return refreshed(place, multi1d<int>(defaultGeometry().localOrigin()) / subgridLattSize());
}

const multi1d<int>& Layout::subgridLattSize() {
  static multi1d<int> extents;
  return refreshed(extents, defaultGeometry().localExtents());
}

int Layout::sitesOnNode() { return static_cast<int>(defaultGeometry().localVolume()); }

int Layout::nodeNumber(const multi1d<int>& site) {
  return defaultGeometry().ownerOf(site.toVector());
}

int Layout::linearSiteIndex(const multi1d<int>& site) {
  return latjit::detail::numberOfSite(defaultGeometry(), site.toVector());
}

multi1d<int> Layout::siteCoords(int node, int index) {
  latjit::detail::checkIndex("node", node, numNodes());
  latjit::detail::checkIndex("site", index, sitesOnNode());
  return latjit::detail::siteOfNumber(defaultGeometry(), node, index);
}

}  // namespace QDP
