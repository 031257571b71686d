// How the sites of a kernel's geometry relate to those of the geometry that a lift or fold reads.
// A kernel gets this as a host value, so that one kernel serves all blocks and layouts.
#pragma once

#include "codegen/lowering/arguments.h"

namespace latjit::detail {

struct Relation {
  /// Sites of the finer geometry for each of the coarser.
  std::array<Divisor, kMaxDimensions> block;

  // A fold on one parity takes every second site along one direction, if a block's extent is even.
  Extents skipping{};                         // 1 for that direction
  std::array<Divisor, kMaxDimensions> steps;  // `block`, halved along it
  std::int32_t trips = 0;

  // The layout of the other geometry, as in `Frame` and `SiteOrder`.
  std::array<Divisor, kMaxDimensions> extent;
  Extents stride{};
  std::int32_t evenOdd = 0;
  std::int32_t paritySites = 0;
  /// CPU: a site and those that it reads are in the same lane. The rest serves if they are not.
  std::int32_t sameLanes = 0;
  Extents halved{};      // 1 for the halved direction
  Extents laneStride{};  // within a half
  std::int32_t halves = 0;
  std::int32_t halfLanes = 0;
};

inline constexpr SiteType kRelationType{
    Word::I32, false, {}, {Rank::Vector, sizeof(Relation) / sizeof(std::int32_t)}};

}  // namespace latjit::detail
