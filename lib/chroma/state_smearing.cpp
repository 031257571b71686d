#include "state_smearing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <latjit/gauge/hex.h>

#include "glue/gauge_input.h"
#include "values.h"

namespace latjit::detail::chroma {
namespace {

/// A smearing sees only which links are frozen, and at what values.
std::string nameOfFrozenLinks(const GaugeBoundary& boundary) {
  if (boundary.periodic()) return "periodic";
  return fmt::format("{} {} {} {} {} {}", static_cast<int>(boundary.kind), boundary.direction,
                     boundary.depth, boundary.lowerAngles, boundary.upperAngles, boundary.flux);
}

}  // namespace

StateSmearing readStoutSmearing(const XmlElement& state, const GaugeBoundary& boundary) {
  const StoutParams params = readStoutState(state, boundary);
  if (params.steps == 0) return {};
  return {Smearing([params](const AnyGaugeField& u) { return stoutSmear(u, params); },
                   fmt::format("stout {} {} {} {}", params.steps, params.rho,
                               fmt::join(params.directions, " "), nameOfFrozenLinks(boundary)))};
}

StateSmearing readHexSmearing(const XmlElement& state, const GaugeBoundary& boundary) {
  if (state.has("version")) readVersion(state, 1, 1);
  const HexParams usual;
  const HexParams params{state.getOr("alpha1", usual.alpha1), state.getOr("alpha2", usual.alpha2),
                         state.getOr("alpha3", usual.alpha3), state.child("n_smear").atLeast(0),
                         boundary};
  if (params.steps == 0) return {};
  return {Smearing([params](const AnyGaugeField& u) { return hexSmear(u, params); },
                   fmt::format("HEX {} {} {} {} {}", params.steps, params.alpha1, params.alpha2,
                               params.alpha3, nameOfFrozenLinks(boundary)))};
}

}  // namespace latjit::detail::chroma
