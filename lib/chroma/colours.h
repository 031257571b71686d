// <Nc>, the number of colours, which may stand beside <nrow>. Without it the group is SU(3).
#pragma once

#include <latjit/gauge/group.h>
#include <latjit/io/xml_element.h>

namespace latjit::detail::chroma {

/// Throws if the <Nc> beside `nrow` is impossible, or if one elsewhere in the input differs.
void checkColours(const XmlElement& nrow);

/// That of the input which has this element.
GaugeGroup groupOf(const XmlElement& element);

/// Fails at the element unless its input is for SU(3). `what` is the subject of the message.
void requireThreeColours(const XmlElement& element, std::string_view what);

/// Fails if the measurement with this <Name> does not exist for the input's group.
void checkColoursOfMeasurement(const XmlElement& name);

}  // namespace latjit::detail::chroma
