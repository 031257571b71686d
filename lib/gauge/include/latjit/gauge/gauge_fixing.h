// Gauge transformations, and Coulomb, Landau and axial gauge.
#pragma once

#include <latjit/gauge/staples.h>

namespace latjit {

/// g(x) U_mu(x) g(x+mu)^dagger
AnyGaugeField gaugeTransformed(const AnyGaugeField& u, const AnyField& g);

template <class Links, class Field>
struct FixedLinks {
  template <int N, class Result = FixedLinks<GaugeFieldN<N>, LatticeColorMatrixN<N>>>
  Result typed() const {
    return {links, rotation.template as<LatticeColorMatrixN<N>>(), iterations, converged};
  }

  Links links;
  Field rotation;  // the g that gives them
  int iterations = 0;
  bool converged = true;
};

using AnyFixedGauge = FixedLinks<AnyGaugeField, AnyField>;
using FixedGauge = FixedLinks<GaugeField, LatticeColorMatrix>;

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
AnyFixedGauge fixGauge(const AnyGaugeField& u, const GaugeFixParams& params = {});

/// Makes the links along `direction` 1, but for the last slice, which gets the Polyakov line.
AnyFixedGauge fixAxialGauge(const AnyGaugeField& u, int direction);

// The same for typed links.

template <int N>
GaugeFieldN<N> gaugeTransformed(const GaugeFieldN<N>& u, const AnyField& g) {
  return gaugeTransformed(AnyGaugeField(u), g);
}

template <int N>
auto fixGauge(const GaugeFieldN<N>& u, const GaugeFixParams& params = {}) {
  return fixGauge(AnyGaugeField(u), params).typed<N>();
}

template <int N>
auto fixAxialGauge(const GaugeFieldN<N>& u, int direction) {
  return fixAxialGauge(AnyGaugeField(u), direction).typed<N>();
}

}  // namespace latjit
