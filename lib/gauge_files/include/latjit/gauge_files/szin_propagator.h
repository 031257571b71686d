// Propagators in SZIN's format, which has no header and no checksum.
#pragma once

#include <latjit/dsl.h>
#include <latjit/io/parallel.h>

namespace latjit {

LatticePropagator loadSzinPropagator(const std::string& path,
                                     const Geometry& geometry = defaultGeometry());

/// With reals of 64 or 32 bits; with a window, only those slices, as a smaller lattice.
void saveSzinPropagator(const std::string& path, const LatticePropagator& propagator,
                        int precision = 64, const std::optional<SliceWindow>& window = {});

}  // namespace latjit
