// Input that several measurements of the gauge field share.
#pragma once

#include <latjit/gauge/stout.h>
#include <latjit/io/xml_element.h>

#include "boundary_input.h"

namespace latjit::detail::chroma {

/// Four flags, such as 1 1 1 0.
Directions readDirectionFlags(const XmlElement& element);

/// The smearing of a STOUT_GAUGE_STATE or a STOUT_FERM_STATE.
StoutParams readStoutState(const XmlElement& state, const GaugeBoundary& boundary);

/// A <GaugeState>: the boundary, and then any smearing.
struct GaugeState {
  AnyGaugeField operator()(const AnyGaugeField& u) const;
  /// Whether it does more than give the frozen links their values.
  bool changesFreeLinks() const { return stout.steps != 0 || boundary.hasFactors(); }

  GaugeBoundaryInput boundary{};
  StoutParams stout{.steps = 0};
};

GaugeState readGaugeState(const XmlElement& state);

}  // namespace latjit::detail::chroma
