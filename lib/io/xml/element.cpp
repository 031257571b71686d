#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/parallel.h>
#include <latjit/io/suggestion.h>
#include <latjit/io/xml_element.h>
#include <latjit/ranks.h>

#include <algorithm>

#include "lib/io/input_file.h"
#include "lib/io/text.h"
#include "lib/io/xml/document.h"

namespace latjit {
namespace {

using detail::excerpt;
using detail::nodeAt;
using detail::viewOf;

template <XmlValue T>
T convert(const XmlElement& element, std::string_view word) {
  const auto expected = [&](std::string_view kind) {
    return fmt::format("expected {}, found {}; correct the value", kind, excerpt(word));
  };
  if constexpr (std::same_as<T, std::string>) {
    return std::string(word);
  } else if constexpr (std::same_as<T, bool>) {
    const std::string lower = detail::lowerCase(word);
    if (lower == "true" || lower == "1") return true;
    if (lower == "false" || lower == "0") return false;
    element.fail(expected("true or false"));
  } else if constexpr (std::same_as<T, double>) {
    if (const auto value = detail::parseReal(word)) return *value;
    element.fail(expected("a finite number such as 0.5 or 1.0e-8"));
  } else {
    const auto value = detail::parseInteger(word);
    if (!value) element.fail(expected("an integer"));
    if (!std::in_range<T>(*value)) element.fail(expected("an integer that fits in 32 bits"));
    return static_cast<T>(*value);
  }
}

[[noreturn]] void failOutOfRange(const XmlElement& element, std::string_view range) {
  element.fail(fmt::format("expected a value {}, found {}; choose one in that range", range,
                           excerpt(element.text())));
}

/// The distinct names of the first children, for a message.
std::string describeChildren(const XmlElement& element) {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::string> names;
  for (const XmlElement& child : element.children()) {
    const std::string name = fmt::format("<{}>", child.name());
    if (std::find(names.begin(), names.end(), name) != names.end()) continue;
    names.push_back(names.size() < kMostShown ? name : "...");
    if (names.size() > kMostShown) break;
  }
  return names.empty() ? "no elements" : fmt::format("only {}", fmt::join(names, ", "));
}

void requireNames(const std::vector<XmlElement>& elements,
                  const std::vector<std::string_view>& names) {
  for (const XmlElement& element : elements) {
    if (std::find(names.begin(), names.end(), element.name()) != names.end()) continue;
    element.fail(fmt::format("expected only <{}> here, found <{}>; rename or remove it",
                             fmt::join(names, ">, <"), element.name()));
  }
}

}  // namespace

XmlElement XmlElement::readFile(const std::string& path) {
  return parse(detail::readUpTo(path, kMaxBytes), path);
}

XmlElement shareXmlFile(const std::string& path) {
  const auto read = [&] { return detail::readUpTo(path, XmlElement::kMaxBytes); };
  return XmlElement::parse(Ranks::fromFirst(read), path);
}

XmlElement XmlElement::parse(std::string_view document, const std::string& source) {
  const auto parsed = std::make_shared<const detail::XmlDocument>(document, source);
  return {parsed, xmlDocGetRootElement(parsed->tree.get())};
}

std::optional<XmlElement> XmlElement::parseIfXml(std::string_view text, const std::string& source) {
  try {
    return parse(text, source);
  } catch (const Error&) {
    return {};
  }
}

std::string XmlElement::name() const { return std::string(viewOf(nodeAt(node_)->name)); }

const std::string& XmlElement::file() const { return document_->source; }

int XmlElement::line() const { return detail::lineOf(nodeAt(node_)); }

std::string XmlElement::path() const { return detail::xmlPath(nodeAt(node_)); }

std::string XmlElement::where() const { return fmt::format("{}:{}: {}", file(), line(), path()); }

void XmlElement::fail(std::string_view message) const { detail::failInFile(where(), message); }

XmlElement XmlElement::child(std::string_view name) const {
  if (const std::size_t slash = name.find('/'); slash != std::string_view::npos) {
    return child(name.substr(0, slash)).child(name.substr(slash + 1));
  }
  if (auto found = optionalChild(name)) return *std::move(found);
  std::string remedy = fmt::format("add {}/{}", path(), name);
  for (const XmlElement& other : unread()) {
    if (nodeAt(other.node_)->parent != nodeAt(node_) || !closestName(other.name(), {name}))
      continue;
    remedy += fmt::format(" (did you mean it by <{}> on line {}?)", other.name(), other.line());
    break;
  }
  fail(fmt::format("expected the element <{}>, found {}; {}", name, describeChildren(*this),
                   remedy));
}

std::optional<XmlElement> XmlElement::optionalChild(std::string_view name) const {
  const std::size_t slash = name.find('/');
  const std::string step(name.substr(0, slash));
  std::optional<XmlElement> found;
  for (xmlNode* node = nodeAt(node_)->children; node != nullptr; node = node->next) {
    if (!detail::isElement(node) || viewOf(node->name) != step) continue;
    const XmlElement match(document_, node);
    if (found) {
      match.fail(fmt::format("expected one <{}>, found a second after that on line {}; keep one",
                             step, found->line()));
    }
    found = match;
  }
  if (!found) {
    const std::lock_guard lock(document_->usageLock);
    document_->missedChildren[nodeAt(node_)].insert(step);
    return {};
  }
  found->markRead();
  return slash == std::string_view::npos ? found : found->optionalChild(name.substr(slash + 1));
}

std::vector<XmlElement> XmlElement::children() const {
  std::vector<XmlElement> elements;
  for (xmlNode* node : detail::childNodes(nodeAt(node_))) {
    if (detail::isElement(node)) elements.push_back({document_, node});
  }
  return elements;
}

std::vector<XmlElement> XmlElement::select(const std::string& xpath) const {
  std::vector<XmlElement> elements;
  try {
    for (xmlNode* node : detail::selectElements(nodeAt(node_), xpath))
      elements.push_back({document_, node});
  } catch (const Error& error) {
    fail(error.what());
  }
  for (const XmlElement& element : elements) element.markRead();
  return elements;
}

void XmlElement::markRead() const {
  const std::lock_guard lock(document_->usageLock);
  const xmlNode* node = nodeAt(node_);
  while (node != nullptr && document_->used.insert(node).second) node = node->parent;
}

std::vector<XmlElement> XmlElement::unread() const {
  std::vector<XmlElement> found;
  for (const XmlElement& child : children()) {
    std::unique_lock lock(document_->usageLock);
    const bool wasRead = document_->used.contains(nodeAt(child.node_));
    lock.unlock();
    for (const XmlElement& inner : wasRead ? child.unread() : std::vector{child})
      found.push_back(inner);
  }
  return found;
}

std::optional<std::string> XmlElement::intendedName() const {
  const std::lock_guard lock(document_->usageLock);
  const std::set<std::string>& missed = document_->missedChildren[nodeAt(node_)->parent];
  const auto closest = closestName(name(), {missed.begin(), missed.end()});
  return closest ? std::optional<std::string>(*closest) : std::nullopt;
}

void XmlElement::replaceContents(const XmlElement& source) {
  xmlNode* const target = nodeAt(node_);
  xmlNodeSetContent(target, nullptr);
  xmlAddChildList(target, xmlDocCopyNodeList(target->doc, nodeAt(source.node_)->children));
}

void XmlElement::setText(std::string_view text) const {
  xmlNodeSetContent(nodeAt(node_), nullptr);
  xmlNodeAddContentLen(nodeAt(node_), reinterpret_cast<const xmlChar*>(text.data()),
                       static_cast<int>(text.size()));
}

XmlElement XmlElement::addChild(const std::string& name) const {
  xmlNode* const parent = nodeAt(node_);
  xmlNode* const added =
      xmlNewChild(parent, nullptr, reinterpret_cast<const xmlChar*>(name.c_str()), nullptr);
  added->_private = parent->_private;
  return {document_, added};
}

void XmlElement::forgetReading() const {
  const std::lock_guard lock(document_->usageLock);
  document_->used.clear();
  document_->missedChildren.clear();
}

std::vector<XmlElement> XmlElement::elems(bool (*isPassedOver)(std::string_view name)) const {
  std::vector<XmlElement> members = children();
  if (isPassedOver != nullptr)
    std::erase_if(members, [&](const XmlElement& child) { return isPassedOver(child.name()); });
  requireNames(members, {"elem"});
  for (const xmlNode* node : detail::childNodes(nodeAt(node_))) {
    if (detail::trim(viewOf(node->content)).empty()) continue;
    fail(fmt::format("expected a list of <elem>, found the text {}; put each member in an <elem>",
                     excerpt(viewOf(node->content))));
  }
  return members;
}

void XmlElement::allowOnly(const std::vector<std::string_view>& names) const {
  requireNames(children(), names);
}

std::optional<std::string> XmlElement::attribute(std::string_view name) const {
  for (const auto& [key, value] : detail::attributesOf(nodeAt(node_))) {
    if (key == name) return value;
  }
  return {};
}

std::string XmlElement::text() const {
  markRead();
  std::string text;
  for (const xmlNode* node : detail::childNodes(nodeAt(node_))) {
    if (detail::isElement(node)) {
      fail(fmt::format("expected a value, found the element <{}>; give the value alone",
                       viewOf(node->name)));
    }
    text += viewOf(node->content);
  }
  return text;
}

template <XmlValue T>
T XmlElement::as() const {
  return convert<T>(*this, detail::trim(text()));
}

template <XmlValue T>
std::vector<T> XmlElement::list(std::optional<std::size_t> size) const {
  std::vector<T> values;
  if (children().empty()) {
    const std::string words = text();
    for (const auto word : detail::splitWords(words)) values.push_back(convert<T>(*this, word));
  } else {
    for (const XmlElement& member : elems()) values.push_back(member.as<T>());
  }
  if (size && values.size() != *size) {
    fail(fmt::format("expected {0} values, found {1}; give {0}, separated by spaces", *size,
                     values.size()));
  }
  return values;
}

template <XmlNumber T>
T XmlElement::inRange(T low, T high) const {
  const T value = as<T>();
  if (value < low || value > high) failOutOfRange(*this, fmt::format("from {} to {}", low, high));
  return value;
}

template <XmlNumber T>
T XmlElement::atLeast(T low) const {
  const T value = as<T>();
  if (value < low) failOutOfRange(*this, fmt::format("of at least {}", low));
  return value;
}

template <XmlNumber T>
T XmlElement::positive() const {
  const T value = as<T>();
  if (value <= 0) failOutOfRange(*this, "above 0");
  return value;
}

std::size_t XmlElement::choiceIndex(const std::vector<std::string_view>& names) const {
  const auto value = as<std::string>();
  const auto found = std::find(names.begin(), names.end(), value);
  if (found != names.end()) return found - names.begin();
  fail(fmt::format("expected a known name, found {}{}; the choices are {}", excerpt(value),
                   suggestion(value, names), fmt::join(names, ", ")));
}

#define LATJIT_XML_VALUE(T)          \
  template T XmlElement::as() const; \
  template std::vector<T> XmlElement::list(std::optional<std::size_t>) const;
#define LATJIT_XML_NUMBER(T)                  \
  LATJIT_XML_VALUE(T)                         \
  template T XmlElement::inRange(T, T) const; \
  template T XmlElement::atLeast(T) const;    \
  template T XmlElement::positive() const;

LATJIT_XML_VALUE(bool)
LATJIT_XML_VALUE(std::string)
LATJIT_XML_NUMBER(int)
LATJIT_XML_NUMBER(std::int64_t)
LATJIT_XML_NUMBER(double)

}  // namespace latjit
