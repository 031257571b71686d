// The topological charge Q = -1/(4 pi^2) sum_x Re tr(K_01 K_23 + K_02 K_31 + K_03 K_12) for a
// traceless anti-Hermitian field strength K, and the energy density.
#pragma once

#include <latjit/gauge/boundary.h>

#include <array>
#include <vector>

namespace latjit {

/// From `fieldStrength`, the clover of plaquettes.
struct CloverObservables {
  std::array<double, 6> planes{};  // <-tr F_mu,nu^2>, as kPlanes
  double energy = 0;               // E, their sum
  double charge = 0;               // K is the traceless part of F
  /// If the lattice has ends: the mean of E and the sum of the charge on each slice between them.
  std::vector<double> energyOfSlices{};
  std::vector<double> chargeOfSlices{};
};

/// With a boundary, the means and sums leave out the slices at the ends, and give those 0.
CloverObservables cloverObservables(const AnyGaugeField& u, const GaugeBoundary& boundary = {});

/// K is improved with clovers of 1x1, 2x2, 1x2, 1x3 and 3x3 loops; k5 is the weight of the last.
double improvedTopologicalCharge(const AnyGaugeField& u, double k5 = 0);

}  // namespace latjit
