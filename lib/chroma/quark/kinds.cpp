// The measurements with quarks.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readBar3ptfn, readBuildingBlocks, readEigenvalueBounds, readFermionPropagator,
    readFermionSource, readHadronSpectrum, readMesonSpectrum, readNoisyBuildingBlocks, readNpr,
    readNprVertex, readPropagatorSum, readResidualMass, readSchroedingerPcac, readSequentialSource,
    readSequentialTest;

using EitherReader = Action(bool staggered, const XmlElement& input, Job& job);
EitherReader readMakeSource, readPropagator, readSinkSmear;

std::vector<Kind> quarkKinds() {
  const auto dirac = [](EitherReader* read) { return std::bind_front(read, false); };
  const auto staggered = [](EitherReader* read) { return std::bind_front(read, true); };
  return {
      {"BAR3PTFN", "bar3ptfn", readBar3ptfn},
      {"BUILDING_BLOCKS", "ExampleBuildingBlocks", readBuildingBlocks},
      {"EIGBNDSMDAGM", "EigBndsMdagM", readEigenvalueBounds},
      {"HADRON_SPECTRUM", "hadspec", readHadronSpectrum},
      {"MAKE_SOURCE", "make_source", dirac(readMakeSource)},
      {"MAKE_SOURCE_FERM", "make_source", readFermionSource},
      {"MAKE_SOURCE_STAG", "make_source_stag", staggered(readMakeSource)},
      {"MESON_SPECTRUM", "MesonSpectrum", readMesonSpectrum},
      {"MRES", "mres", readResidualMass},
      {"NOISY_BUILDING_BLOCKS", "ExampleBuildingBlocks", readNoisyBuildingBlocks},
      {"NPR", "npr", readNpr},
      {"NPR_VERTEX", "NprVertex", readNprVertex},
      {"PROPAGATOR", "propagator", dirac(readPropagator)},
      {"PROPAGATOR_FERM", "propagator", readFermionPropagator},
      {"PROPAGATOR_STAG", "propagator_stag", staggered(readPropagator)},
      {"QPROPADD", "qpropadd", readPropagatorSum},
      {"SCHROEDINGER_FUNCTIONAL_PCAC", "SFpcac", readSchroedingerPcac},
      {"SEQPROP_TEST", "SeqPropTest", readSequentialTest},
      {"SEQSOURCE", "seqsource", readSequentialSource},
      {"SINK_SMEAR", "sink_smear", dirac(readSinkSmear)},
      {"SINK_SMEAR_STAG", "sink_smear_stag", staggered(readSinkSmear)},
  };
}

}  // namespace latjit::detail::chroma
