#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/output_file.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <algorithm>
#include <cmath>
#include <ranges>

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

/// Returns whether the markup ends amid text.
bool appendMarkup(std::string& out, std::span<const ResultNode> nodes, std::size_t indent,
                  bool amidText = false) {
  for (const ResultNode& node : nodes) {
    const bool opensWithText = node.amidText || node.value.index() != 0 ||
                               (!node.children.empty() && node.children.front().amidText);
    if (!amidText && !node.amidText) out.append(indent, ' ');
    if (!node.name.empty()) {
      out.append("<") += node.name;
      for (const auto& [name, text] : node.attributes) {
        appendEscaped(out += fmt::format(" {}=\"", name), text, true);
        out += '"';
      }
      out += opensWithText ? ">" : ">\n";
    }
    std::visit(
        [&]<class Value>(const Value& value) {
          if constexpr (std::same_as<Value, std::string>) {
            appendEscaped(out, value);
          } else if constexpr (std::ranges::range<Value>) {
            fmt::format_to(std::back_inserter(out), "{}", fmt::join(value, " "));
          }
        },
        node.value);
    if (!appendMarkup(out, node.children, indent + kIndent, opensWithText)) out.append(indent, ' ');
    if (!node.name.empty()) out += fmt::format("</{}>{}", node.name, node.amidText ? "" : "\n");
    amidText = node.amidText;
  }
  return amidText;
}

ResultNode treeOf(const xmlNode* source, bool amidText) {
  using detail::viewOf;
  if (!detail::isElement(source))
    return {.value = std::string(viewOf(source->content)), .amidText = true};
  ResultNode node{.name = std::string(viewOf(source->name)),
                  .attributes = detail::attributesOf(source),
                  .amidText = amidText};
  const std::vector<xmlNode*> children = detail::childNodes(source);
  const auto isText = [](const xmlNode* child) {
    return !detail::trim(viewOf(child->content)).empty();
  };
  const bool spacingMatters = amidText || std::ranges::none_of(children, detail::isElement) ||
                              std::ranges::any_of(children, isText);
  for (const xmlNode* child : children) {
    if (spacingMatters || detail::isElement(child))
      node.children.push_back(treeOf(child, spacingMatters));
  }
  if (node.children.empty()) node.value = "";
  return node;
}

/// What keeps a node out of a document; empty if nothing does.
std::string faultOf(const ResultNode& node) {
  for (const auto& [name, text] : node.attributes) {
    const auto uses = std::ranges::count(node.attributes | std::views::keys, name);
    if (detail::isXmlName(name) && uses == 1) continue;
    return fmt::format("the attribute name {} is invalid or repeated", detail::excerpt(name));
  }
  if (!node.amidText && !detail::isXmlName(node.name))
    return "this is not an XML name; use a letter, then letters, digits, _ - or .";
  return std::visit(
      []<class Value>(const Value& value) -> std::string {
        if constexpr (std::ranges::range<Value>) {
          for (const auto number : value) {
            if (std::isfinite(number)) continue;
            return fmt::format("expected a finite result, found {}; check what it is made of",
                               number);
          }
        }
        return {};
      },
      node.value);
}

/// What the open element at this depth holds.
auto& contentsAt(auto& top, int depth) {
  auto* node = &top;
  while (depth-- > 0) node = &node->children.back();
  return node->children;
}

}  // namespace

XmlWriter XmlWriter::fragment() {
  XmlWriter writer;
  writer.fragment_ = true;
  return writer;
}

void XmlWriter::push(std::string_view name, const Attributes& attributes) {
  add({std::string(name), attributes});
  ++depth_;
}

void XmlWriter::pop() {
  if (depth_ == 0) throw Error("XML output: pop() found no open element; match it with a push()");
  --depth_;
}

void XmlWriter::text(std::string_view content) {
  add({.value = std::string(content), .amidText = true});
}

void XmlWriter::embed(const XmlElement& element) {
  add(treeOf(detail::nodeAt(element.node_), false));
}

void XmlWriter::embedContents(const XmlElement& element) {
  ResultNode tree = treeOf(detail::nodeAt(element.node_), false);
  for (ResultNode& child : tree.children) add(std::move(child));
}

XmlWriter::Mark XmlWriter::mark() const { return {depth_, contentsAt(top_, depth_).size()}; }

std::string XmlWriter::since(const Mark& mark) const {
  std::string markup;
  appendMarkup(markup, std::span(contentsAt(top_, mark.depth)).subspan(mark.children),
               kIndent * mark.depth);
  return markup;
}

void XmlWriter::rewind(const Mark& mark) {
  depth_ = mark.depth;
  contentsAt(top_, depth_).resize(mark.children);
}

const ResultNode& XmlWriter::newest() const {
  const std::vector<ResultNode>& contents = contentsAt(top_, depth_);
  if (contents.empty()) throw Error(fmt::format("XML output: {}/ holds nothing yet", openPath()));
  return contents.back();
}

std::string XmlWriter::snapshot() const { return since({0, 0}); }

std::string XmlWriter::str() const {
  if (depth_ > 0) throw Error(fmt::format("XML output: {} is still open; pop() it", openPath()));
  if (top_.children.empty())
    throw Error("XML output: the document is empty; push() a root element");
  return "<?xml version=\"1.0\"?>\n" + snapshot();
}

void XmlWriter::save(const std::string& path) const { writeWholeFile(path, str()); }

void XmlWriter::add(ResultNode node) {
  std::string fault = faultOf(node);
  if (fault.empty() && depth_ == 0 && !fragment_) {
    if (!top_.children.empty()) fault = "this is a second root; put it in the first";
    if (node.amidText) fault = "text must be inside an element; push() one first";
  }
  if (!fault.empty())
    throw Error(fmt::format("XML output: {}/{}: {}", openPath(), node.name, fault));
  contentsAt(top_, depth_).push_back(std::move(node));
}

std::string XmlWriter::openPath() const {
  std::string path;
  for (int depth = 0; depth < depth_; ++depth) path += '/' + contentsAt(top_, depth).back().name;
  return path;
}

}  // namespace latjit
