// A well-formed XML document as a tree of libxml2, and the places of its nodes.
#pragma once

#include <libxml/tree.h>

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace latjit::detail {

struct XmlDocument {
  /// Throws an Error with the line and the cause if `bytes` is not XML within the limits.
  XmlDocument(std::string_view bytes, std::string sourceName);

  std::string source;
  /// Elements and text only. A prefix is part of its name, and xmlns is an attribute like others.
  std::shared_ptr<xmlDoc> tree;

  // For XmlElement::unread.
  mutable std::mutex usageLock;
  mutable std::set<const xmlNode*> used;
  mutable std::map<const xmlNode*, std::set<std::string>> missedChildren;
};

/// The node behind an XmlElement, whose public header cannot name libxml2.
inline xmlNode* nodeAt(void* handle) { return static_cast<xmlNode*>(handle); }

inline bool isElement(const xmlNode* node) { return node->type == XML_ELEMENT_NODE; }

/// Of a name, or of a node's content, which an element does not have.
inline std::string_view viewOf(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

std::vector<xmlNode*> childNodes(const xmlNode* element);
std::vector<std::pair<std::string, std::string>> attributesOf(const xmlNode* element);
int lineOf(const xmlNode* element);
std::string xmlPath(const xmlNode* element);

/// The elements that `xpath` selects, in document order. Throws an Error if it is no such path.
std::vector<xmlNode*> selectElements(xmlNode* from, const std::string& xpath);

}  // namespace latjit::detail
