#include "numbers.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "lib/io/text.h"

namespace latjit::detail {
namespace {

using Kind = NumberType::Kind;

/// Calls `use` with a value of the C++ type.
template <class Use>
auto withNumber(NumberType type, const Use& use) {
  if (type.kind == Kind::Real) return type.bytes == 4 ? use(float{}) : use(double{});
  const bool sign = type.kind == Kind::Signed;
  switch (type.bytes) {
    case 1: return sign ? use(std::int8_t{}) : use(std::uint8_t{});
    case 2: return sign ? use(std::int16_t{}) : use(std::uint16_t{});
    case 4: return sign ? use(std::int32_t{}) : use(std::uint32_t{});
    default: return sign ? use(std::int64_t{}) : use(std::uint64_t{});
  }
}

template <class T>
std::optional<T> parseAs(std::string_view text) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto value = parseReal(text);
    if (value && std::isfinite(static_cast<T>(*value))) return static_cast<T>(*value);
  } else if (const auto value = parseInteger(text)) {
    if (std::in_range<T>(*value)) return static_cast<T>(*value);
  } else {
    T large{};  // 2^63 and above
    const auto result = std::from_chars(text.begin(), text.end(), large);
    if (result.ec == std::errc() && result.ptr == text.end()) return large;
  }
  return {};
}

template <class T>
bool store(const std::optional<T>& value, void* word) {
  if (value) std::memcpy(word, &*value, sizeof(T));
  return value.has_value();
}

std::optional<bool> parseBool(std::string_view text) {
  const std::string lower = lowerCase(text);
  if (lower == "true" || lower == "1") return true;
  if (lower == "false" || lower == "0") return false;
  return {};
}

}  // namespace

std::string numberText(NumberType type, const void* word) {
  if (type.kind == Kind::Char) return {static_cast<const char*>(word), 1};
  return withNumber(type, [&]<class T>(T value) {
    std::memcpy(&value, word, sizeof value);
    if constexpr (std::is_floating_point_v<T>) {
      return fmt::format("{:.{}g}", value, sizeof value == 4 ? 7 : 15);
    } else {
      return std::to_string(+value);
    }
  });
}

bool parseNumber(std::string_view text, NumberType type, void* word) {
  if (type.kind == Kind::Bool) return store(parseBool(text), word);
  if (type.kind == Kind::Char) return text.size() == 1 && store(std::optional(text[0]), word);
  return withNumber(type, [&]<class T>(T /*type*/) { return store(parseAs<T>(text), word); });
}

std::string describe(NumberType type) {
  const int bits = 8 * type.bytes;
  switch (type.kind) {
    case Kind::Bool: return "true or false";
    case Kind::Char: return "one character";
    case Kind::Signed: return fmt::format("an integer that fits in {} bits", bits);
    case Kind::Unsigned: return fmt::format("an integer from 0 that fits in {} bits", bits);
    default: return fmt::format("a finite {}-bit number such as 0.5 or 1.0e-8", bits);
  }
}

}  // namespace latjit::detail
