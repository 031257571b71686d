// From the bytes of an XML file to the text that is parsed.
#pragma once

#include <string>
#include <string_view>

namespace latjit::detail {

/// UTF-8 with no byte order mark, in which every line ends in one LF. UTF-16 and UTF-32 are told by
/// the first bytes and other encodings by the declaration; what else is not UTF-8 is Latin-1.
std::string decodeXmlText(std::string_view bytes, const std::string& source);

}  // namespace latjit::detail
