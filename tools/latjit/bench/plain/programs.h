// Programs as users of QDP++ write them: small statements, named temporaries and sums that are read
// on the host. They use nothing of latjit's own, and must not be tuned.
#pragma once

#include <latjit/dsl.h>

namespace latjit::cli::plain {

using Links = multi1d<LatticeColorMatrix>;

/// A fixed number of iterations with the even-odd Wilson operator, on the odd sites. Each has four
/// hops.
void conjugateGradient(LatticeFermion& x, const Links& u, const LatticeFermion& b, int iterations);
void biCGStab(LatticeFermion& x, const Links& u, const LatticeFermion& b, int iterations);

/// psi <- [1 + width^2 (K - 6) / (4 steps)]^steps psi, with the spatial hops K.
void smearGaussian(LatticeFermion& psi, const Links& u, double width, int steps);
void smearGaussian(LatticePropagator& psi, const Links& u, double width, int steps);

/// The sum over all slices, of 16 mesons, and of the nucleon.
DComplex mesons(const LatticePropagator& first, const LatticePropagator& second, const Set& slices);
DComplex nucleon(const LatticePropagator& up, const LatticePropagator& down, const Set& slices);

/// Adds the force of the plaquette action.
void kick(Links& momenta, const Links& u);
/// Exponentials are series.
void smearStout(Links& smeared, const Links& u, double rho);
void flowStep(Links& flowed, const Links& u, double step);
/// The six planes of the clover's field strength.
void cloverLeaves(Links& planes, const Links& u);

}  // namespace latjit::cli::plain
