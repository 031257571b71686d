// SET_RNG: gives the generator a seed.
#include "common_groups.h"
#include "configuration.h"
#include "measurements.h"

namespace latjit::detail::chroma {

Action readSetRandomState(const XmlElement& input, Job& job) {
  if (job.inChain) {
    job.warnings.add(input,
                     "the updates draw from this generator too, so they will repeat their random "
                     "numbers and sample the wrong distribution; remove this");
  }
  return [seed = readSeed(input.child("RNG"))](XmlWriter& xml) {
    RNG::setrn(seed);
    writeRandomState(xml);
    return "done";
  };
}

}  // namespace latjit::detail::chroma
