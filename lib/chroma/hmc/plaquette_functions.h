// Gauge actions that are no linear functions of p = tr(plaquette) / N.
#pragma once

#include <latjit/hmc/gauge_action.h>
#include <latjit/io/xml_element.h>

namespace latjit::detail::chroma {

/// From p to one plaquette's part of the action.
using PlaquetteFunction = std::function<Expr<LatticeReal::Site>(const LatticeComplex& p)>;

PlaquetteFunction readAdjointAction(const XmlElement& action);
PlaquetteFunction readAdjointPowerAction(const XmlElement& action);
PlaquetteFunction readPlaquettePowerAction(const XmlElement& action);
PlaquetteFunction readSquaredPlaquetteAction(const XmlElement& action);
PlaquetteFunction readConstrainedAction(const XmlElement& action);

/// The sum over the six planes, with the boundary's weights.
ActionDensity densityOf(const PlaquetteFunction& function, const GaugeBoundary& boundary);

}  // namespace latjit::detail::chroma
