// Propagators and vertices in momentum space, for non-perturbative renormalisation. They mean
// something only in a fixed gauge.
#pragma once

#include <latjit/dsl.h>

#include <array>
#include <vector>

namespace latjit {

/// In units of 2 pi / L_mu.
using FourMomentum = std::array<int, Nd>;

/// All with p^2 up to `maxSquared`, which is at most kMaxMomentumSquared. The last component is
/// slowest, and each rises.
std::vector<FourMomentum> listFourMomenta(int maxSquared);

/// For each p, the sum over all sites of exp(+i p (x - origin)) S(x). Momenta that differ only in
/// their last component share one pass over the lattice.
std::vector<Propagator> fourierTransform(const LatticePropagator& s,
                                         const std::vector<FourMomentum>& momenta,
                                         const std::array<int, Nd>& origin = {});

/// For n = 0..15, the mean over all sites of g5 S^dagger g5 G(n) F. S comes from a plane wave, and
/// F is S itself or S carried along a path of links.
std::vector<Propagator> vertexFunctions(const LatticePropagator& s, const LatticePropagator& f);

}  // namespace latjit
