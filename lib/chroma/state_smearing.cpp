#include "state_smearing.h"

#include <fmt/format.h>

#include "glue/gauge_input.h"

namespace latjit::detail::chroma {

StateSmearing readStoutSmearing(const XmlElement& state) {
  const StoutParams params = readStoutState(state);
  if (params.steps == 0) return {};
  return {
      [params](const GaugeField& u) { return stoutSmear(u, params); },
      fmt::format("stout {} {} {}", params.steps, params.rho, fmt::join(params.directions, " "))};
}

}  // namespace latjit::detail::chroma
