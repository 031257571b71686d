// A periodic lattice of 1 to 5 dimensions on one back end. Several may exist at once; the fields of
// one statement share one.
#pragma once

#include <latjit/backend.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace latjit {

namespace detail {
class Lattice;
}

/// A handle: copies are the same geometry, and two made from equal extents are not.
class Geometry {
 public:
  explicit Geometry(const std::vector<int>& extents);
  Geometry(const std::vector<int>& extents, Backend backend);
  explicit Geometry(std::shared_ptr<detail::Lattice> lattice) : lattice_(std::move(lattice)) {}

  const std::vector<int>& extents() const;
  int dimensions() const { return static_cast<int>(extents().size()); }
  std::int64_t volume() const;
  Backend backend() const;

  bool operator==(const Geometry&) const = default;
  const std::shared_ptr<detail::Lattice>& lattice() const { return lattice_; }

 private:
  std::shared_ptr<detail::Lattice> lattice_;
};

/// The geometry of a field that is first used without another field. `Layout::` names it.
const Geometry& defaultGeometry();
void setDefaultGeometry(const Geometry& geometry);

}  // namespace latjit
