// Input that several measurements of the gauge field share.
#pragma once

#include <latjit/gauge/staples.h>
#include <latjit/io/xml_element.h>

namespace latjit::detail::chroma {

/// Four flags, such as 1 1 1 0.
Directions readDirectionFlags(const XmlElement& element);

}  // namespace latjit::detail::chroma
