// The measurements with quarks.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readHadronSpectrum, readMakeSource, readPropagator, readSinkSmear;

std::vector<Kind> quarkKinds() {
  return {
      {"HADRON_SPECTRUM", "hadspec", readHadronSpectrum},
      {"MAKE_SOURCE", "make_source", readMakeSource},
      {"PROPAGATOR", "propagator", readPropagator},
      {"SINK_SMEAR", "sink_smear", readSinkSmear},
  };
}

}  // namespace latjit::detail::chroma
