#include <latjit/error.h>
#include <latjit/geometry.h>

#include <optional>

#include "runtime/lattice.h"
#include "runtime/profile.h"

namespace latjit {
namespace {

std::optional<Geometry>& chosenGeometry() {
  static auto* const geometry = new std::optional<Geometry>;
  return *geometry;
}

}  // namespace

Geometry::Geometry(const std::vector<int>& extents) : Geometry(extents, defaultBackend()) {}

Geometry::Geometry(const std::vector<int>& extents, Backend backend)
    : lattice_(std::make_shared<detail::Lattice>(extents, backend)) {
  detail::reportProfileAtExit();
}

const std::vector<int>& Geometry::extents() const { return lattice_->extents; }
std::int64_t Geometry::volume() const { return lattice_->volume; }
Backend Geometry::backend() const { return lattice_->backend; }

const Geometry& defaultGeometry() {
  const std::optional<Geometry>& geometry = chosenGeometry();
  if (geometry) return *geometry;
  throw Error(
      "a lattice was needed before one was made: call Layout::setLattSize and Layout::create "
      "first");
}

void setDefaultGeometry(const Geometry& geometry) { chosenGeometry() = geometry; }

}  // namespace latjit
