// The Cabibbo-Marinari heat bath for the Wilson gauge action, over all SU(2) subgroups. It draws
// from the global generator in Chroma's order, so the same seed gives Chroma's links.
#pragma once

#include <latjit/gauge/boundary.h>

#include <array>

namespace latjit {

struct HeatBathParams {
  double beta = 6;
  double xi = 1;  // planes with `timeDirection` have the coupling beta xi, and the others beta / xi
  int timeDirection = 3;
  int overRelaxations = 3;  // sweeps before each heat-bath sweep
  int maxTrials = 0;        // after so many refusals a link stays as it is; 0 or less: no limit
  /// [mu][nu], with mu < nu, is added to the coupling of that plane.
  std::array<std::array<double, Nd>, Nd> planes{};
  GaugeBoundary boundary{};  // is imposed on the links first
};

/// The over-relaxation sweeps, then one heat-bath sweep. All extents must be even.
void heatBathUpdate(AnyGaugeField& u, const HeatBathParams& params);

/// One sweep that keeps the action as it is, and draws nothing.
void overRelax(AnyGaugeField& u, const HeatBathParams& params);

template <int N>
void heatBathUpdate(GaugeFieldN<N>& u, const HeatBathParams& params) {
  AnyGaugeField same = AnyGaugeField::namesOf(u);
  heatBathUpdate(same, params);
}

template <int N>
void overRelax(GaugeFieldN<N>& u, const HeatBathParams& params) {
  AnyGaugeField same = AnyGaugeField::namesOf(u);
  overRelax(same, params);
}

}  // namespace latjit
