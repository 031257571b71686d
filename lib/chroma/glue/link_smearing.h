// A <LinkSmearing> group, or the <Param> of LINK_SMEAR.
#pragma once

#include <latjit/gauge/boundary.h>
#include <latjit/io/xml_element.h>

#include <functional>

namespace latjit::detail::chroma {

using LinkSmearing = std::function<AnyGaugeField(const AnyGaugeField&)>;

/// By <LinkSmearingType>: NONE, APE_SMEAR, HYP_SMEAR or STOUT_SMEAR. Checks, and computes nothing.
LinkSmearing readLinkSmearing(const XmlElement& group, const GaugeBoundary& boundary = {});

}  // namespace latjit::detail::chroma
