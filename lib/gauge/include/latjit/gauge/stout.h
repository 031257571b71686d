// Stout smearing (Morningstar and Peardon).
#pragma once

#include <latjit/gauge/staples.h>

namespace latjit {

struct StoutParams {
  double rho = 0.1;
  Directions directions = kAllDirections;  // the others are neither changed nor used in staples
  int steps = 1;
  GaugeBoundary boundary{};  // is imposed before and after each step; its weights play no part
};

/// Each step is U_mu <- exp(rho TA(sum_nu C_mu,nu U_mu^dagger)) U_mu, for all mu from the old
/// links.
AnyGaugeField stoutSmear(const AnyGaugeField& u, const StoutParams& params);

template <int N>
GaugeFieldN<N> stoutSmear(const GaugeFieldN<N>& u, const StoutParams& params) {
  return stoutSmear(AnyGaugeField(u), params);
}

}  // namespace latjit
