// The measurements of the gauge field alone.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readGaugeFixing;
Reader readLinkSmear;
Reader readPlaquette;
Reader readPolyakovLoop;
Reader readTopologicalCharge;
Reader readWilsonFlow;
Reader readWilsonLoops;

std::vector<Kind> glueKinds() {
  return {
      {"COULOMB_GAUGEFIX", "CoulGauge", readGaugeFixing},
      {"LINK_SMEAR", "linksmear", readLinkSmear},
      {"PLAQUETTE", "Plaquette", readPlaquette},
      {"POLYAKOV_LOOP", "PolyakovLoop", readPolyakovLoop},
      {"QTOP_NAIVE", "QTop", readTopologicalCharge},
      {"WILSLP", "WilsonLoop", readWilsonLoops},
      {"WILSON_FLOW", "WilsonFlow", readWilsonFlow},
  };
}

}  // namespace latjit::detail::chroma
