#include "glue/gauge_input.h"

#include <algorithm>

namespace latjit::detail::chroma {

Directions readDirectionFlags(const XmlElement& element) {
  Directions directions{};
  std::ranges::copy(element.list<bool>(Nd), directions.begin());
  return directions;
}

}  // namespace latjit::detail::chroma
