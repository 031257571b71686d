#include "values.h"

#include <fmt/format.h>

#include <numeric>

namespace latjit::detail::chroma {

int readVersion(const XmlElement& group, int oldest, int newest) {
  const XmlElement element = group.child("version");
  const int version = element.as<int>();
  if (version < oldest || version > newest) {
    std::vector<int> choices(newest - oldest + 1);
    std::iota(choices.begin(), choices.end(), oldest);
    element.fail(fmt::format("expected a known version, found {}; the choices are {}", version,
                             fmt::join(choices, ", ")));
  }
  return version;
}

int readDirection(const XmlElement& element) { return element.inRange(0, 3); }

PerDirection readFour(const XmlElement& element, int low, const PerDirection& high) {
  PerDirection values{};
  const std::vector<int> found = element.list<int>(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (found[i] < low || found[i] > high[i]) {
      element.fail(fmt::format("expected value {} of \"{}\" to be from {} to {}, found {}", i + 1,
                               fmt::join(found, " "), low, high[i], found[i]));
    }
    values[i] = found[i];
  }
  return values;
}

std::string readName(const XmlElement& element) {
  auto name = element.as<std::string>();
  if (name.empty()) element.fail("expected a name, found nothing");
  return name;
}

XmlElement oneOf(const XmlElement& group, const std::vector<std::string_view>& names,
                 std::optional<XmlElement> given) {
  for (const std::string_view name : names) {
    const auto child = group.optionalChild(name);
    if (!child) continue;
    if (given) {
      child->fail(fmt::format("expected either this or <{}> on line {}, found both; keep one",
                              given->name(), given->line()));
    }
    given = child;
  }
  if (given) return *given;
  group.fail(fmt::format("expected one of <{}>, found none; add {}/{}", fmt::join(names, ">, <"),
                         group.path(), names.front()));
}

}  // namespace latjit::detail::chroma
