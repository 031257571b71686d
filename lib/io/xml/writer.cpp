#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/output_file.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <algorithm>
#include <cmath>

#include "lib/io/text.h"
#include "lib/io/xml/document.h"

namespace latjit {
namespace {

constexpr std::size_t kIndent = 2;

/// Appends `text` so that it reads back the same. What XML cannot hold becomes U+FFFD.
void appendEscaped(std::string& out, std::string_view text, bool inAttribute = false) {
  while (!text.empty()) {
    const char32_t c = detail::takeCharacter(text).value_or(0);
    if (c == '<' || c == '>' || c == '&') {
      out += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
    } else if (c == '\r' || (inAttribute && (c == '"' || c == '\n' || c == '\t'))) {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else {
      detail::appendCharacter(out, detail::isXmlCharacter(c) ? c : U'\ufffd');
    }
  }
}

std::string openingTag(std::string_view name, const XmlWriter::Attributes& attributes) {
  std::string tag = fmt::format("<{}", name);
  for (auto entry = attributes.begin(); entry != attributes.end(); ++entry) {
    const auto sameName = [&](const auto& other) { return other.first == entry->first; };
    if (!detail::isXmlName(entry->first) || std::any_of(attributes.begin(), entry, sameName)) {
      throw Error(fmt::format("XML output: <{}>: the attribute name {} is invalid or repeated",
                              name, detail::excerpt(entry->first)));
    }
    tag += fmt::format(" {}=\"", entry->first);
    appendEscaped(tag, entry->second, true);
    tag += '"';
  }
  return tag + '>';
}

XmlWriter::Attributes attributesOf(pugi::xml_node element) {
  XmlWriter::Attributes attributes;
  for (const auto entry : element.attributes())
    attributes.emplace_back(entry.name(), entry.value());
  return attributes;
}

/// Whether the spacing between the children of an element carries no meaning.
bool holdsOnlyElements(pugi::xml_node element) {
  const auto isText = [](pugi::xml_node node) { return !detail::trim(node.value()).empty(); };
  return element.find_child(detail::isElement) && !element.find_child(isText);
}

void appendVerbatim(std::string& out, pugi::xml_node node) {
  if (!detail::isElement(node)) return appendEscaped(out, node.value());
  out += openingTag(node.name(), attributesOf(node));
  for (const pugi::xml_node child : node.children()) appendVerbatim(out, child);
  out += fmt::format("</{}>", node.name());
}

}  // namespace

XmlWriter XmlWriter::fragment() {
  XmlWriter writer;
  writer.fragment_ = true;
  return writer;
}

void XmlWriter::push(std::string_view name, const Attributes& attributes) {
  const std::string tag = openingTag(name, attributes);
  startLine(name);
  body_.append(tag) += '\n';
  open_.emplace_back(name);
  last_ = Last::OpeningTag;
}

void XmlWriter::pop() {
  if (open_.empty()) throw Error("XML output: pop() found no open element; match it with a push()");
  if (last_ != Last::Text) body_.append(kIndent * (open_.size() - 1), ' ');
  body_ += fmt::format("</{}>\n", open_.back());
  open_.pop_back();
  last_ = Last::Element;
}

void XmlWriter::text(std::string_view content) {
  startText();
  appendEscaped(body_, content);
}

void XmlWriter::embed(const XmlElement& element) {
  const pugi::xml_node node = detail::xmlNode(element.node_);
  if (holdsOnlyElements(node)) {
    push(node.name(), attributesOf(node));
    for (const XmlElement& child : element.children()) embed(child);
    pop();
  } else {
    startLine(node.name());
    appendVerbatim(body_, node);
    body_ += '\n';
  }
}

void XmlWriter::embedContents(const XmlElement& element) {
  const pugi::xml_node node = detail::xmlNode(element.node_);
  if (holdsOnlyElements(node)) {
    for (const XmlElement& child : element.children()) embed(child);
  } else if (node.first_child()) {
    startText();
    for (const pugi::xml_node child : node.children()) appendVerbatim(body_, child);
  }
}

XmlWriter::Mark XmlWriter::mark() const { return {body_.size(), open_, last_}; }

std::string XmlWriter::since(const Mark& mark) const { return body_.substr(mark.bytes); }

void XmlWriter::rewind(const Mark& mark) {
  body_.resize(mark.bytes);
  if (mark.last == Last::OpeningTag) body_.back() = '\n';  // which text would have replaced
  open_ = mark.open;
  last_ = mark.last;
}

std::string XmlWriter::snapshot() const {
  XmlWriter closed = *this;
  while (closed.depth() > 0) closed.pop();
  return std::move(closed.body_);
}

std::string XmlWriter::str() const {
  if (!open_.empty()) {
    throw Error(fmt::format("XML output: /{} is still open; pop() it", fmt::join(open_, "/")));
  }
  if (body_.empty()) throw Error("XML output: the document is empty; push() a root element");
  return "<?xml version=\"1.0\"?>\n" + body_;
}

void XmlWriter::save(const std::string& path) const { writeWholeFile(path, str()); }

std::string XmlWriter::real(std::string_view name, float value) const {
  return std::isfinite(value) ? fmt::to_string(value) : real(name, static_cast<double>(value));
}

std::string XmlWriter::real(std::string_view name, double value) const {
  if (!std::isfinite(value)) {
    fail(name, fmt::format("expected a finite result, found {}; check what it is made of", value));
  }
  return fmt::to_string(value);
}

void XmlWriter::leaf(std::string_view name, const Attributes& attributes, std::string_view text) {
  const std::string tag = openingTag(name, attributes);
  startLine(name);
  appendEscaped(body_.append(tag), text);
  body_ += fmt::format("</{}>\n", name);
}

void XmlWriter::startText() {
  if (open_.empty() && !fragment_) fail("", "text must be inside an element; push() one first");
  if (last_ == Last::OpeningTag) body_.pop_back();
  last_ = Last::Text;
}

void XmlWriter::startLine(std::string_view name) {
  if (!detail::isXmlName(name)) {
    fail(name, "this is not an XML name; use a letter, then letters, digits, _ - or .");
  }
  if (open_.empty() && !body_.empty() && !fragment_) {
    fail(name, "this is a second root; put it in the first");
  }
  if (last_ != Last::Text) body_.append(kIndent * open_.size(), ' ');
  last_ = Last::Element;
}

void XmlWriter::fail(std::string_view name, std::string_view message) const {
  std::string path;
  for (const std::string& parent : open_) path.append("/") += parent;
  throw Error(fmt::format("XML output: {}/{}: {}", path, name, message));
}

}  // namespace latjit
