// Colour-ordered tree amplitudes of gluons, one phase-space point at each site.
#pragma once

#include <latjit/dsl.h>

#include <vector>

namespace latjit {

/// (t, x, y, z), in float or double.
template <class W>
using LatticeFourVector = LatticeRealVectorN<4, W>;

/// A(1, ..., n) for 3 or more gluons, by the recursion of Berends and Giele, with vertices that
/// hold no coupling and no factor of sqrt 2. Momenta are outgoing and massless, and add up to zero.
/// Each polarisation is real, and orthogonal to its momentum; A is linear in each.
template <class W>
OLattice<detail::RealSite<W>> orderedAmplitude(
    const std::vector<LatticeFourVector<W>>& momenta,
    const std::vector<LatticeFourVector<W>>& polarisations);

}  // namespace latjit
