// The default geometry, under QDP++'s names.
#pragma once

#include <latjit/dsl/arrays.h>
#include <latjit/dsl/operand.h>
#include <latjit/geometry.h>

#include <cstdint>

namespace latjit {

/// Each site's coordinate along one direction.
Expr<detail::RealSite<int>> latticeCoordinate(const Geometry& geometry, int direction);

namespace Layout {

void setLattSize(const multi1d<int>& extents);
/// Makes a geometry of that size the default, and sets the random seed to 11.
void create();

const multi1d<int>& lattSize();
std::int64_t vol();
Expr<detail::RealSite<int>> latticeCoordinate(int direction);

}  // namespace Layout
}  // namespace latjit
