// The measurements of the gauge field alone.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readApplyFermionState;
Reader readApplyGaugeState;
Reader readGaugeFixing;
Reader readLinkSmear;
Reader readPlaquette;
Reader readPlaquetteDensity;
Reader readPolyakovLoop;
Reader readTopologicalCharge;
Reader readWilsonFlow;
Reader readWilsonLoops;

std::vector<Kind> glueKinds() {
  return {
      {"APPLY_FERM_STATE", "apply_ferm_state", readApplyFermionState},
      {"APPLY_GAUGE_STATE", "apply_gauge_state", readApplyGaugeState},
      {"COULOMB_GAUGEFIX", "CoulGauge", readGaugeFixing},
      {"LINK_SMEAR", "linksmear", readLinkSmear},
      {"PLAQUETTE", "Plaquette", readPlaquette},
      {"PLAQ_DENSITY", "PlaqDen", readPlaquetteDensity},
      {"POLYAKOV_LOOP", "PolyakovLoop", readPolyakovLoop},
      {"QTOP_NAIVE", "QTop", readTopologicalCharge},
      {"WILSLP", "WilsonLoop", readWilsonLoops},
      {"WILSON_FLOW", "WilsonFlow", readWilsonFlow},
  };
}

}  // namespace latjit::detail::chroma
