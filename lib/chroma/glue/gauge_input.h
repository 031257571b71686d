// Input that several measurements of the gauge field share.
#pragma once

#include <latjit/gauge/stout.h>
#include <latjit/io/xml_element.h>

namespace latjit::detail::chroma {

/// Four flags, such as 1 1 1 0.
Directions readDirectionFlags(const XmlElement& element);

/// The smearing of a STOUT_GAUGE_STATE or a STOUT_FERM_STATE.
StoutParams readStoutState(const XmlElement& state);

/// A <GaugeState>, which must be periodic. Returns its smearing, if it has any.
std::optional<StoutParams> readGaugeState(const XmlElement& state);

}  // namespace latjit::detail::chroma
