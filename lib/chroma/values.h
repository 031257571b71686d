// Kinds of value that recur in Chroma's input.
#pragma once

#include <latjit/error.h>
#include <latjit/io/xml_element.h>

#include <array>
#include <string>

namespace latjit::detail::chroma {

/// One integer for each of the directions x, y, z, t.
using PerDirection = std::array<int, 4>;

/// The `version` of a group.
int readVersion(const XmlElement& group, int oldest, int newest);

int readDirection(const XmlElement& element);

/// Four integers, each from `low` to its own `high`.
PerDirection readFour(const XmlElement& element, int low, const PerDirection& high);

/// An id or a file name, which may not be empty.
std::string readName(const XmlElement& element);

/// Calls `action`, and places an Error from it at `element`.
template <class Action>
auto blaming(const XmlElement& element, const Action& action) {
  try {
    return action();
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    element.fail(error.what());
  }
}

/// The child of `group` that has one of these names, or `given`. There must be just one.
XmlElement oneOf(const XmlElement& group, const std::vector<std::string_view>& names,
                 std::optional<XmlElement> given = {});

}  // namespace latjit::detail::chroma
