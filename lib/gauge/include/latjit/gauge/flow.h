// The Wilson flow dU_mu/dt = TA(sum_nu C_mu,nu U_mu^dagger) U_mu, by Luescher's third-order
// Runge-Kutta scheme with a fixed step.
#pragma once

#include <latjit/gauge/staples.h>
#include <latjit/gauge/topology.h>

#include <vector>

namespace latjit {

struct FlowParams {
  double time = 1;
  int steps = 100;
  Directions directions = kAllDirections;  // the others give no staples
  /// The links of the other directions stay as they are. Chroma instead moves them in the second
  /// and third stage of each step.
  bool dragOtherLinks = false;
  /// Its frozen links stay, and its cG plays no part. At an open end the staples across the slice
  /// count twice, so that the flow is that of the lattice joined to its mirror image.
  GaugeBoundary boundary{};
};

struct FlowPoint {
  double time;
  CloverObservables observables;
};

template <class Links>
struct FlowedLinks {
  Links links;
  std::vector<FlowPoint> history;  // at time 0 and after each step
};

using FlowedField = FlowedLinks<GaugeField>;
using AnyFlowedField = FlowedLinks<AnyGaugeField>;

AnyFlowedField wilsonFlow(const AnyGaugeField& u, const FlowParams& params);

template <int N>
FlowedLinks<GaugeFieldN<N>> wilsonFlow(const GaugeFieldN<N>& u, const FlowParams& params) {
  const AnyFlowedField flowed = wilsonFlow(AnyGaugeField(u), params);
  return {flowed.links, flowed.history};
}

}  // namespace latjit
