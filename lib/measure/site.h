#pragma once

#include <fmt/format.h>
#include <latjit/dsl.h>

#include <array>

namespace latjit::detail {

/// Throws unless the source lies on the lattice.
inline void checkSourceSite(const std::array<int, Nd>& site, const Geometry& geometry) {
  bool inside = geometry.dimensions() == Nd;
  for (int mu = 0; inside && mu < Nd; ++mu) {
    inside = site[mu] >= 0 && site[mu] < geometry.extents()[mu];
  }
  if (inside) return;
  throw Error(fmt::format("the source at ({}) is not on the {} lattice: coordinates count from 0",
                          fmt::join(site, ", "), fmt::join(geometry.extents(), "x")));
}

}  // namespace latjit::detail
