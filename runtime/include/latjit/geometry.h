// A periodic lattice of 1 to 5 dimensions on one back end. Several may exist at once; the fields of
// one statement share one, except inside a lift or fold.
#pragma once

#include <latjit/backend.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace latjit {

namespace detail {
class Lattice;
}

/// How a lattice is spread over the ranks.
struct Decomposition {
  /// Ranks along each direction. If empty: as -geom says, or else the grid of least surface.
  std::vector<int> grid{};
  /// Instead, each rank has a whole lattice of its own, and nothing on it is collective.
  bool replicated = false;
  /// Directions whose shifts go through messages even if one rank spans them, for measurements.
  std::vector<int> selfExchange{};
};

/// A handle: copies are the same geometry, and two made from equal extents are not.
class Geometry {
 public:
  explicit Geometry(const std::vector<int>& extents);
  Geometry(const std::vector<int>& extents, Backend backend,
           const Decomposition& decomposition = {});
  explicit Geometry(std::shared_ptr<detail::Lattice> lattice) : lattice_(std::move(lattice)) {}

  const std::vector<int>& extents() const;
  int dimensions() const { return static_cast<int>(extents().size()); }
  std::int64_t volume() const;
  Backend backend() const;

  /// A site's place in the whole lattice, x fastest.
  std::int64_t indexOfSite(const std::vector<int>& site) const;

  /// Ranks along each direction, numbered with x fastest.
  const std::vector<int>& grid() const;
  /// The box of sites that this rank holds.
  const std::vector<int>& localExtents() const;
  const std::vector<int>& localOrigin() const;
  std::int64_t localVolume() const;
  /// The rank that holds a site.
  int ownerOf(const std::vector<int>& site) const;
  /// Steps `site` through this rank's box, x fastest, starting from `localOrigin()`. Returns false
  /// after the last.
  bool nextLocalSite(std::vector<int>& site) const;

  /// A new geometry with one site for each block of these extents, on the same back end and ranks.
  Geometry coarsened(const std::vector<int>& block) const;
  /// The geometry with one more direction, along which lie so many layers, each a copy of this one
  /// with its parities and ranks. The same number gives the same geometry.
  Geometry extended(int layers) const;
  /// The geometry that this one extends, or else itself.
  Geometry parent() const;

  bool operator==(const Geometry&) const = default;
  const std::shared_ptr<detail::Lattice>& lattice() const { return lattice_; }

 private:
  std::shared_ptr<detail::Lattice> lattice_;
};

/// The geometry of a field that is first used without another field. `Layout::` names it.
const Geometry& defaultGeometry();
void setDefaultGeometry(const Geometry& geometry);

}  // namespace latjit
