// SET_RNG: gives the generator a seed.
#include "common_groups.h"
#include "configuration.h"
#include "measurements.h"

namespace latjit::detail::chroma {

Action readSetRandomState(const XmlElement& input, Job& job) {
  if (job.inChain) {
    input.fail(
        "SET_RNG would make the updates repeat their random numbers, and so sample the wrong "
        "distribution; remove it, or measure on the saved links with `latjit chroma`");
  }
  return [seed = readSeed(input.child("RNG"))](XmlWriter& xml) {
    RNG::setrn(seed);
    writeRandomState(xml);
    return "done";
  };
}

}  // namespace latjit::detail::chroma
