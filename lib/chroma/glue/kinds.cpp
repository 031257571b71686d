// The measurements of the gauge field alone.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readPlaquette;

std::vector<Kind> glueKinds() {
  return {
      {"PLAQUETTE", "Plaquette", readPlaquette},
  };
}

}  // namespace latjit::detail::chroma
