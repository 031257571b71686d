#include "lib/io/text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace latjit::detail {
namespace {

std::string_view withoutPlus(std::string_view word) {
  return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

template <class T, class... Base>
std::optional<T> parseWhole(std::string_view word, Base... base) {
  T value{};
  const char *begin = word.data(), *end = begin + word.size();
  const auto result = std::from_chars(begin, end, value, base...);
  if (result.ec != std::errc{} || result.ptr != end) return {};
  return value;
}

/// The lowest code point that takes 2, 3 and 4 bytes in UTF-8.
constexpr char32_t kFirstOfLength[] = {0x80, 0x800, 0x10000};

}  // namespace

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::vector<std::string_view> splitWords(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find_first_of(kSpaces)));
  }
  return words;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  text = trim(text);
  if (text.empty()) return "nothing";
  std::string shown = "'";
  while (!text.empty() && shown.size() <= kLongest) {
    appendCharacter(shown, std::max(takeCharacter(text).value_or(U'?'), U' '));
  }
  return shown + (text.empty() ? "'" : "...'");
}

std::optional<std::int64_t> parseInteger(std::string_view word) {
  return parseWhole<std::int64_t>(withoutPlus(word));
}

std::optional<std::uint32_t> parseHex(std::string_view word) {
  if (word.starts_with("0x") || word.starts_with("0X")) word.remove_prefix(2);
  return parseWhole<std::uint32_t>(word, 16);
}

std::optional<double> parseReal(std::string_view word) {
  std::string plain = lowerCase(withoutPlus(word));
  std::replace(plain.begin(), plain.end(), 'd', 'e');
  const auto value = parseWhole<double>(plain);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<char32_t> takeCharacter(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const std::size_t more = std::countl_one(lead) - 1;
  if (more < 1 || more > 3 || more > text.size()) return {};
  char32_t character = lead & (0x3f >> more);
  for (const char c : text.substr(0, more)) {
    if ((c & 0xc0) != 0x80) return {};
    character = character << 6 | (c & 0x3f);
  }
  if (character < kFirstOfLength[more - 1]) return {};
  text.remove_prefix(more);
  return character;
}

void appendCharacter(std::string& text, char32_t character) {
  int more = 0;
  while (more < 3 && character >= kFirstOfLength[more]) ++more;
  const char32_t lead = more == 0 ? 0 : 0xff80 >> more;
  text += static_cast<char>(lead | character >> 6 * more);
  while (more-- > 0) text += static_cast<char>(0x80 | (character >> 6 * more & 0x3f));
}

bool isXmlCharacter(char32_t c) {
  if (c < ' ') return c == '\t' || c == '\n' || c == '\r';
  return c < 0xd800 || (c >= 0xe000 && c < 0xfffe) || (c >= 0x10000 && c < 0x110000);
}

bool isXmlName(std::string_view name) {
  for (bool first = true; !name.empty(); first = false) {
    const char32_t c = takeCharacter(name).value_or(0);
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == ':' ||
                        (c >= 0xc0 && isXmlCharacter(c));
    if (!letter && (first || !((c >= '0' && c <= '9') || c == '-' || c == '.'))) return false;
    if (name.empty()) return true;
  }
  return false;
}

}  // namespace latjit::detail
