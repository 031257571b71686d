// The smearing of a <FermState> or a <GaugeState>, whichever kind it is.
#pragma once

#include <latjit/hmc/action_term.h>
#include <latjit/io/xml_element.h>

namespace latjit::detail::chroma {

/// None as it stands.
struct StateSmearing {
  AnyGaugeField operator()(const AnyGaugeField& u) const { return apply ? apply(u) : u; }
  bool operator==(const StateSmearing& other) const { return apply.name == other.apply.name; }

  Smearing apply{};  // named by its kind and all its parameters
};

StateSmearing readStoutSmearing(const XmlElement& state, const GaugeBoundary& boundary);
StateSmearing readHexSmearing(const XmlElement& state, const GaugeBoundary& boundary);

}  // namespace latjit::detail::chroma
