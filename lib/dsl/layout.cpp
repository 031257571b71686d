#include <latjit/dsl/layout.h>
#include <latjit/dsl/random.h>
#include <latjit/error.h>

#include <mutex>

namespace latjit {
namespace {

/// Asked for, and not yet created.
std::vector<int>& requestedExtents() {
  static std::vector<int> extents;
  return extents;
}

}  // namespace

Expr<detail::RealSite<int>> latticeCoordinate(const Geometry& geometry, int direction) {
  detail::checkIndex("direction", direction, geometry.dimensions());
  return Expr<detail::RealSite<int>>(detail::coordinate(geometry, direction));
}

void Layout::setLattSize(const multi1d<int>& extents) { requestedExtents() = extents.toVector(); }

void Layout::create() {
  if (requestedExtents().empty()) {
    throw Error("Layout::create needs the lattice's size: call Layout::setLattSize first");
  }
  setDefaultGeometry(Geometry(requestedExtents()));
  requestedExtents().clear();
  RNG::setrn(11);
}

const multi1d<int>& Layout::lattSize() {
  static multi1d<int> extents;
  const multi1d<int> current =
      requestedExtents().empty() ? defaultGeometry().extents() : requestedExtents();
  static std::mutex mutex;  // the threads of a host loop may ask together
  const std::scoped_lock lock(mutex);
  if (extents.toVector() != current.toVector()) extents = current;
  return extents;
}

std::int64_t Layout::vol() { return defaultGeometry().volume(); }

Expr<detail::RealSite<int>> Layout::latticeCoordinate(int direction) {
  return latticeCoordinate(defaultGeometry(), direction);
}

}  // namespace latjit
