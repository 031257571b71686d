#pragma once

#include <latjit/geometry.h>

#include <cstddef>

namespace latjit {

/// The bytes of fields that a rank can keep on its device without spilling, for choosing the size
/// of a batch. It is the least over the geometry's ranks, all of which must ask.
std::size_t deviceMemory(const Geometry& geometry);

}  // namespace latjit
