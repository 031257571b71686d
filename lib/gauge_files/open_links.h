// A file shows an open boundary by its links alone.
#pragma once

#include <latjit/gauge/boundary.h>

namespace latjit::detail {

/// Whether all links that leave the last slice along mu are 0.
inline bool isOpenAlong(const AnyGaugeField& u, int mu) {
  const Geometry geometry = u[mu].geometry();
  const auto last = latticeCoordinate(geometry, mu) == geometry.extents()[mu] - 1;
  return toBool(sum(where(last, localNorm2(u[mu]), zero)) == 0);
}

}  // namespace latjit::detail
