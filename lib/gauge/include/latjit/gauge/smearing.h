// APE and HYP smearing. Each step computes all directions from the old links. A boundary's frozen
// links keep their values at every level, and its weights play no part. Links that are 0 stay 0.
#pragma once

#include <latjit/gauge/staples.h>

namespace latjit {

/// Proj(W) maximises Re tr X W^dagger over SU(N) by sweeps of the SU(2) subgroups, starting from
/// the unsmeared link. As in Chroma it stops early, so these two are part of the smearing's
/// definition.
struct ProjectionParams {
  double accuracy = 1e-5;  // the relative change that a sweep makes in the lattice-wide trace
  int maxSweeps = 100;
};

struct ApeParams {
  double linkWeight = 2.5;
  Directions directions = kAllDirections;  // the others are neither changed nor used in staples
  int steps = 1;
  ProjectionParams projection{};
  GaugeBoundary boundary{};
};

/// Each step is U_mu <- Proj(linkWeight U_mu + sum_nu C_mu,nu).
AnyGaugeField apeSmear(const AnyGaugeField& u, const ApeParams& params);

template <int N>
GaugeFieldN<N> apeSmear(const GaugeFieldN<N>& u, const ApeParams& params) {
  return apeSmear(AnyGaugeField(u), params);
}

struct HypParams {
  double alpha1 = 0.75;  // the outermost level, which three directions do not have
  double alpha2 = 0.6;
  double alpha3 = 0.3;
  Directions directions = kAllDirections;  // three or four
  int steps = 1;
  ProjectionParams projection{};
  GaugeBoundary boundary{};
};

/// Hypercubic blocking (Hasenfratz and Knechtli).
AnyGaugeField hypSmear(const AnyGaugeField& u, const HypParams& params);

template <int N>
GaugeFieldN<N> hypSmear(const GaugeFieldN<N>& u, const HypParams& params) {
  return hypSmear(AnyGaugeField(u), params);
}

}  // namespace latjit
