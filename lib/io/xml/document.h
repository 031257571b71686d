// A parsed XML document that is known to be well formed, and the places of its nodes.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <pugixml.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace latjit::detail {

struct XmlDocument {
  /// Throws an Error with the line and the cause if `bytes` is not XML within the limits.
  XmlDocument(std::string_view bytes, std::string sourceName);

  /// The line of an offset into the decoded text, such as pugixml's offset_debug().
  int lineAt(std::ptrdiff_t offset) const;
  /// "file:line: /path", or "file:line" if `node` is no element.
  std::string where(pugi::xml_node node, std::ptrdiff_t offset) const;

  std::string source;
  std::vector<std::ptrdiff_t> lineStarts;
  pugi::xml_document tree;  ///< Elements, text and CDATA only, with references replaced.

  // For XmlElement::unread.
  mutable std::mutex usageLock;
  mutable std::set<pugi::xml_node> used;
  mutable std::map<pugi::xml_node, std::set<std::string>> missedChildren;
};

std::string xmlPath(pugi::xml_node element);

/// The node behind an XmlElement, whose public header cannot name pugixml.
inline pugi::xml_node xmlNode(void* handle) {
  return pugi::xml_node(static_cast<pugi::xml_node_struct*>(handle));
}

inline bool isElement(pugi::xml_node node) { return node.type() == pugi::node_element; }

}  // namespace latjit::detail
