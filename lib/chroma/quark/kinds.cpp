// The measurements with quarks.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readBar3ptfn, readFermionPropagator, readFermionSource, readHadronSpectrum, readMakeSource,
    readMesonSpectrum, readPropagator, readSequentialSource, readSequentialTest, readSinkSmear;

std::vector<Kind> quarkKinds() {
  return {
      {"BAR3PTFN", "bar3ptfn", readBar3ptfn},
      {"HADRON_SPECTRUM", "hadspec", readHadronSpectrum},
      {"MAKE_SOURCE", "make_source", readMakeSource},
      {"MAKE_SOURCE_FERM", "make_source", readFermionSource},
      {"MESON_SPECTRUM", "MesonSpectrum", readMesonSpectrum},
      {"PROPAGATOR", "propagator", readPropagator},
      {"PROPAGATOR_FERM", "propagator", readFermionPropagator},
      {"SEQPROP_TEST", "SeqPropTest", readSequentialTest},
      {"SEQSOURCE", "seqsource", readSequentialSource},
      {"SINK_SMEAR", "sink_smear", readSinkSmear},
  };
}

}  // namespace latjit::detail::chroma
