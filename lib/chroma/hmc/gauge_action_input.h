// <GaugeAction>.
#pragma once

#include <latjit/gauge/heat_bath.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/io/xml_element.h>

namespace latjit::detail::chroma {

std::unique_ptr<Monomial> readGaugeMonomial(const XmlElement& action);

/// The couplings of a plaquette action on plain links.
HeatBathParams readHeatBathAction(const XmlElement& action);

}  // namespace latjit::detail::chroma
