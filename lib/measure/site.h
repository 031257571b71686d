// Sites and directions that users give.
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

inline void checkDirection(const char* what, int direction) {
  if (direction >= 0 && direction < Nd) return;
  throw Error(fmt::format("{} is 0, 1, 2 or 3, not {}", what, direction));
}

/// The four wave numbers of a spatial momentum: 0 along the decay direction.
inline std::array<int, Nd> withoutTime(const std::array<int, Nd - 1>& p, int decayDirection) {
  std::array<int, Nd> waves{};
  for (int j = 0; j < Nd - 1; ++j) waves[j < decayDirection ? j : j + 1] = p[j];
  return waves;
}

}  // namespace latjit::detail
