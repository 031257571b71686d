// The smearing of a <FermState> or a <GaugeState>, whichever kind it is.
#pragma once

#include <latjit/hmc/action_term.h>
#include <latjit/io/xml_element.h>

#include <string>

namespace latjit::detail::chroma {

/// None as it stands.
struct StateSmearing {
  AnyGaugeField operator()(const AnyGaugeField& u) const { return apply ? apply(u) : u; }
  bool operator==(const StateSmearing& other) const { return description == other.description; }

  Smearing apply{};
  std::string description{};  // of the kind and all its parameters
};

StateSmearing readStoutSmearing(const XmlElement& state, const GaugeBoundary& boundary);
StateSmearing readHexSmearing(const XmlElement& state, const GaugeBoundary& boundary);

}  // namespace latjit::detail::chroma
