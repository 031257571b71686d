// Gauge transformations, and Coulomb, Landau and axial gauge.
#pragma once

#include <latjit/gauge/staples.h>

namespace latjit {

/// g(x) U_mu(x) g(x+mu)^dagger
GaugeField gaugeTransformed(const GaugeField& u, const LatticeColorMatrix& g);

struct FixedGauge {
  GaugeField links;
  LatticeColorMatrix rotation;  // the g that gives them
  int iterations = 0;
  bool converged = true;
};

struct GaugeFixParams {
  Directions directions = directionsOtherThan(3);  // Coulomb gauge; kAllDirections is Landau gauge
  double accuracy =
      1e-10;  // the relative change that an iteration makes in each slice's functional
  int maxIterations = 10000;
  double overRelaxation = 1;  // the power of each SU(2) rotation, above 0 and below 2
  bool mustConverge = true;   // whether running out of iterations is an error
  /// The first iteration that meets the accuracy on the whole lattice is also the last, if no slice
  /// misses it by more than this factor.
  double sliceAllowance = 1;
};

/// Climbs to a local maximum of the mean of Re tr U_mu over the directions, by sweeps of the SU(2)
/// subgroups on even and odd sites. Their extents must be even.
FixedGauge fixGauge(const GaugeField& u, const GaugeFixParams& params = {});

/// Makes the links along `direction` 1, but for the last slice, which gets the Polyakov line.
FixedGauge fixAxialGauge(const GaugeField& u, int direction);

}  // namespace latjit
