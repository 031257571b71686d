#include "glue/gauge_input.h"

#include <algorithm>

#include "values.h"

namespace latjit::detail::chroma {

Directions readDirectionFlags(const XmlElement& element) {
  Directions directions{};
  std::ranges::copy(element.list<bool>(Nd), directions.begin());
  return directions;
}

StoutParams readStoutState(const XmlElement& state, const GaugeBoundary& boundary) {
  const bool hasFlags = state.has("version") && readVersion(state, 1, 2) == 2;
  if (const auto flags = state.optionalChild("smear_in_this_dirP"); flags && !hasFlags) {
    flags->fail("this needs <version> 2 beside it; add that, or use <orthog_dir>");
  }
  return {.rho = state.get<double>("rho"),
          .directions = hasFlags ? readDirectionFlags(state.child("smear_in_this_dirP"))
                                 : directionsOtherThan(state.getOr("orthog_dir", -1)),
          .steps = state.child("n_smear").atLeast(0),
          .boundary = boundary};
}

AnyGaugeField GaugeState::operator()(const AnyGaugeField& u) const {
  return stoutSmear(withFrozenLinks(withFactors(u, boundary.factors), boundary.ends), stout);
}

GaugeState readGaugeState(const XmlElement& state) {
  enum class Name { Periodic, Simple, Stout };
  const auto name = state.child("Name").choice<Name>({{"SIMPLE_GAUGE_STATE", Name::Simple},
                                                      {"PERIODIC_GAUGE_STATE", Name::Periodic},
                                                      {"STOUT_GAUGE_STATE", Name::Stout}});
  GaugeState result;
  if (name != Name::Periodic) result.boundary = readGaugeBC(state.child("GaugeBC"));
  if (name == Name::Stout) result.stout = readStoutState(state, result.boundary.ends);
  return result;
}

}  // namespace latjit::detail::chroma
