// Quark sources.
#pragma once

#include <latjit/dsl.h>

#include <array>

namespace latjit {

/// The unit matrix in spin and colour at one site, and zero elsewhere.
LatticePropagator pointSource(const std::array<int, Nd>& site,
                              const Geometry& geometry = defaultGeometry());

}  // namespace latjit
