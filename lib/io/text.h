// Words, numbers and characters in text that people and other programs wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace latjit::detail {

inline constexpr std::string_view kSpaces = " \t\r\n";

std::string_view trim(std::string_view text);
std::vector<std::string_view> splitWords(std::string_view text);
std::string lowerCase(std::string_view text);

/// `text` in quotes, on one line and cut short, for a message; "nothing" if it is empty.
std::string excerpt(std::string_view text);

// Each takes the whole of `word` or gives nothing.
std::optional<std::int64_t> parseInteger(std::string_view word);
std::optional<std::uint32_t> parseHex(std::string_view word);
/// Finite values only. The exponent may be Fortran's D.
std::optional<double> parseReal(std::string_view word);

/// Removes one UTF-8 character from the front of `text`, or one byte if none starts there.
std::optional<char32_t> takeCharacter(std::string_view& text);
void appendCharacter(std::string& text, char32_t character);

bool isXmlCharacter(char32_t character);
bool isXmlName(std::string_view name);

}  // namespace latjit::detail
