#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/geometry.h>
#include <latjit/ranks.h>

#include <optional>

#include "runtime/graph/waiting.h"
#include "runtime/lattice/lattice.h"
#include "runtime/process/turn.h"
#include "runtime/profile/profile.h"
#include "runtime/ranks/grid.h"

namespace latjit {
namespace {

std::optional<Geometry>& chosenGeometry() {
  static auto* const geometry = new std::optional<Geometry>;
  return *geometry;
}

void deleteInTurn(detail::Lattice* lattice) {
  const detail::Turn lastTurn(detail::Waiting{});
  delete lattice;
}

}  // namespace

Geometry::Geometry(const std::vector<int>& extents) : Geometry(extents, defaultBackend()) {}

Geometry::Geometry(const std::vector<int>& extents, Backend backend,
                   const Decomposition& decomposition) {
  const detail::Turn turn;
  if (!decomposition.replicated) detail::finishWaiting();
  lattice_ = {new detail::Lattice(extents, backend, decomposition), deleteInTurn};
  detail::reportProfileAtExit();
}

const std::vector<int>& Geometry::extents() const { return lattice_->extents; }
std::int64_t Geometry::volume() const { return lattice_->volume; }
Backend Geometry::backend() const { return lattice_->backend; }

const std::vector<int>& Geometry::grid() const { return lattice_->grid; }
const std::vector<int>& Geometry::localExtents() const { return lattice_->localExtents; }
const std::vector<int>& Geometry::localOrigin() const { return lattice_->origin; }
std::int64_t Geometry::localVolume() const { return lattice_->localVolume; }

std::int64_t Geometry::indexOfSite(const std::vector<int>& site) const {
  std::int64_t index = 0;
  for (int mu = dimensions() - 1; mu >= 0; --mu) index = index * extents()[mu] + site[mu];
  return index;
}

int Geometry::ownerOf(const std::vector<int>& site) const {
  std::vector<int> place(dimensions());
  bool inside = site.size() == place.size();
  for (int mu = 0; inside && mu < dimensions(); ++mu) {
    inside = site[mu] >= 0 && site[mu] < extents()[mu];
    place[mu] = site[mu] / localExtents()[mu];
  }
  if (inside) return lattice_->distributed() ? detail::gridRank(grid(), place) : Ranks::self();
  throw Error(
      fmt::format("the site ({}) is not on the {} lattice: give one coordinate for each "
                  "direction, counting from 0",
                  fmt::join(site, ", "), lattice_->name()));
}

bool Geometry::nextLocalSite(std::vector<int>& site) const {
  for (std::size_t mu = 0; mu < site.size(); ++mu) {
    if (++site[mu] < lattice_->origin[mu] + lattice_->localExtents[mu]) return true;
    site[mu] = lattice_->origin[mu];
  }
  return false;
}

Geometry Geometry::coarsened(const std::vector<int>& block) const {
  if (lattice_->parent) throw Error("an extended lattice cannot be coarsened: coarsen its parent");
  std::vector<int> coarse = extents();
  Decomposition decomposition{grid(), !lattice_->distributed() && Ranks::count() > 1};
  bool fits = block.size() == coarse.size();
  for (int mu = 0; fits && mu < dimensions(); ++mu) {
    fits = block[mu] > 0 && localExtents()[mu] % block[mu] == 0;
    if (fits) coarse[mu] /= block[mu];
    if (lattice_->split[mu] != 0) decomposition.selfExchange.push_back(mu);
  }
  if (fits) return {coarse, backend(), decomposition};
  throw Error(fmt::format(
      "blocks of {} were asked of a lattice of which each rank holds {}: give extents that divide "
      "those",
      fmt::join(block, "x"), fmt::join(localExtents(), "x")));
}

Geometry Geometry::extended(int layers) const {
  if (layers < 1 || lattice_->parent || dimensions() == detail::kMaxDimensions) {
    throw Error(fmt::format(
        "{} layers were asked of a lattice of {}: give at least 1, and a lattice of up to {} "
        "dimensions that is not extended itself",
        layers, lattice_->name(), detail::kMaxDimensions - 1));
  }
  const detail::Turn turn;
  std::shared_ptr<detail::Lattice> known = lattice_->extensions[layers].lock();
  if (!known) {
    detail::finishWaiting();
    known = {new detail::Lattice(lattice_, layers), deleteInTurn};
    lattice_->extensions[layers] = known;
  }
  return Geometry(known);
}

Geometry Geometry::parent() const { return lattice_->parent ? Geometry(lattice_->parent) : *this; }

const Geometry& defaultGeometry() {
  const std::optional<Geometry>& geometry = chosenGeometry();
  if (geometry) return *geometry;
  throw Error(
      "a lattice was needed before one was made: call Layout::setLattSize and Layout::create "
      "first");
}

void setDefaultGeometry(const Geometry& geometry) {
  const detail::Turn turn;
  chosenGeometry() = geometry;
}

}  // namespace latjit
