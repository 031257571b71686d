// pugixml lets through several roots, text outside the root, unknown entities, repeated attributes
// and control characters, and stops quietly at a NUL. All of these are refused here.
#include "lib/io/xml/document.h"

#include <fmt/core.h>
#include <latjit/io/xml_element.h>

#include <algorithm>
#include <set>

#include "lib/io/input_file.h"
#include "lib/io/text.h"
#include "lib/io/xml/encoding.h"

namespace latjit::detail {
namespace {

// References stay as written, to be checked; a fragment keeps the text outside the root.
constexpr unsigned kParseOptions =
    pugi::parse_cdata | pugi::parse_ws_pcdata | pugi::parse_fragment | pugi::parse_wconv_attribute;

pugi::xml_parse_result parseInto(pugi::xml_document& tree, std::string_view text) {
  return tree.load_buffer(text.data(), text.size(), kParseOptions, pugi::encoding_utf8);
}

/// The character that &name; stands for.
std::optional<char32_t> referencedCharacter(std::string_view name) {
  constexpr std::pair<std::string_view, char32_t> kEntities[] = {
      {"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}};
  for (const auto& [entity, character] : kEntities) {
    if (name == entity) return character;
  }
  std::optional<std::int64_t> code;
  if (name.starts_with("#x")) {
    code = parseHex(name.substr(2));
  } else if (name.starts_with('#')) {
    code = parseInteger(name.substr(1));
  }
  if (!code || *code != static_cast<char32_t>(*code) || !isXmlCharacter(*code)) return {};
  return static_cast<char32_t>(*code);
}

class Checker {
 public:
  Checker(XmlDocument& document, std::string_view text) : document_(document), text_(text) {}

  void parse() {
    checkCharacters();
    // Without the added newline, pugixml would overlook a < in the last place.
    const pugi::xml_parse_result result = parseInto(document_.tree, std::string(text_) + '\n');
    if (!result) explain(result);
    checkElement(findRoot(), 1);
  }

 private:
  [[noreturn]] void fail(pugi::xml_node node, std::ptrdiff_t offset, std::string_view why) const {
    failInFile(document_.where(node, offset), fmt::format("malformed XML: {}", why));
  }

  std::string quoteAt(std::size_t offset) const {
    const std::string_view rest = text_.substr(std::min(offset, text_.size()));
    return excerpt(rest.substr(0, rest.find('\n')));
  }

  void checkCharacters() const {
    for (std::string_view rest = text_; !rest.empty();) {
      const std::ptrdiff_t offset = rest.data() - text_.data();
      if (isXmlCharacter(takeCharacter(rest).value_or(0))) continue;
      fail({}, offset,
           fmt::format("expected text, found the byte 0x{:02x}; remove it, or check that this is "
                       "the XML file",
                       static_cast<unsigned char>(text_[offset])));
    }
  }

  /// The innermost element that is open at `offset`: the parent of a probe that is put there.
  pugi::xml_node openElementAt(std::size_t offset) {
    parseInto(document_.tree, std::string(text_.substr(0, offset)) + "<latjit-probe/>");
    pugi::xml_node node = document_.tree;
    while (node.last_child()) node = node.last_child();
    return node.name() == std::string_view("latjit-probe") ? node.parent() : pugi::xml_node();
  }

  [[noreturn]] void explain(const pugi::xml_parse_result& result) {
    const std::size_t tag = std::min(text_.rfind('<', result.offset), text_.size());
    if (result.status != pugi::status_end_element_mismatch) {
      fail(openElementAt(tag), result.offset,
           fmt::format("{} near {}; mend the markup (in text, write < as &lt;)",
                       lowerCase(result.description()), quoteAt(tag)));
    }
    // A probe at the very end is reached only if no closing tag was wrong.
    pugi::xml_node open = openElementAt(text_.size());
    const std::string found = isElement(open) ? "the end of the file" : quoteAt(tag);
    if (!isElement(open)) open = openElementAt(tag);
    if (!isElement(open)) fail({}, result.offset, found + " closes no element; remove it");
    fail(open, result.offset,
         fmt::format("expected </{}> to close the element from line {}, found {}; make the tags "
                     "match",
                     open.name(), document_.lineAt(open.offset_debug()), found));
  }

  pugi::xml_node findRoot() const {
    pugi::xml_node root;
    for (const pugi::xml_node node : document_.tree.children()) {
      const std::string_view stray = trim(node.value());
      if (isElement(node) && root) {
        fail({}, node.offset_debug(),
             fmt::format("expected one root element, found <{}> after </{}>; remove it or move it "
                         "inside",
                         node.name(), root.name()));
      } else if (isElement(node)) {
        root = node;
      } else if (!stray.empty()) {
        fail({}, node.offset_debug() + (stray.data() - node.value()),
             fmt::format("found {} outside the root element; remove it, or check that this is the "
                         "XML file",
                         excerpt(stray)));
      }
    }
    if (!root) fail({}, 0, "expected a root element, found an empty document; check the file");
    return root;
  }

  /// Replaces the references in the value of `holder`, a text node or an attribute.
  template <class Holder>
  void resolveReferences(Holder holder, pugi::xml_node element, std::ptrdiff_t offset) const {
    const std::string_view raw = holder.value();
    std::string resolved;
    std::size_t done = 0;
    for (std::size_t at = raw.find('&'); at != std::string_view::npos; at = raw.find('&', done)) {
      const std::size_t end = raw.find(';', at);
      const auto character = end == std::string_view::npos
                                 ? std::nullopt
                                 : referencedCharacter(raw.substr(at + 1, end - at - 1));
      if (!character) {
        fail(element, offset + static_cast<std::ptrdiff_t>(at),
             fmt::format("expected &lt; &gt; &amp; &quot; &apos; or a character's number, found "
                         "{}; write & as &amp;",
                         excerpt(raw.substr(at))));
      }
      appendCharacter(resolved.append(raw.substr(done, at - done)), *character);
      done = end + 1;
    }
    if (done != 0) holder.set_value(resolved.append(raw.substr(done)).c_str());
  }

  void checkName(pugi::xml_node element, std::string_view name) const {
    if (isXmlName(name)) return;
    fail(element.parent(), element.offset_debug(),
         fmt::format("{} is not a name; retype it, as it may hide a special space", excerpt(name)));
  }

  void checkAttributes(pugi::xml_node element) const {
    std::set<std::string_view> names;
    for (const pugi::xml_attribute attribute : element.attributes()) {
      checkName(element, attribute.name());
      if (!names.insert(attribute.name()).second) {
        fail(element, element.offset_debug(),
             fmt::format("the attribute {} is repeated; keep one", attribute.name()));
      }
      if (std::string_view(attribute.value()).find('<') != std::string_view::npos) {
        fail(element, element.offset_debug(),
             fmt::format("the attribute {} holds a <; close its quotes or write &lt;",
                         attribute.name()));
      }
      resolveReferences(attribute, element, element.offset_debug());
    }
  }

  void checkElement(pugi::xml_node element, int depth) const {
    if (depth > XmlElement::kMaxDepth) {
      failInFile(document_.where({}, element.offset_debug()),
                 fmt::format("elements are nested more than {} deep, the limit; flatten them",
                             XmlElement::kMaxDepth));
    }
    checkName(element, element.name());
    checkAttributes(element);
    for (const pugi::xml_node node : element.children()) {
      if (isElement(node)) checkElement(node, depth + 1);
      if (node.type() == pugi::node_pcdata) resolveReferences(node, element, node.offset_debug());
    }
  }

  XmlDocument& document_;
  std::string_view text_;
};

}  // namespace

XmlDocument::XmlDocument(std::string_view bytes, std::string sourceName)
    : source(std::move(sourceName)), lineStarts{0} {
  if (bytes.size() > XmlElement::kMaxBytes) {
    failInFile(source, fmt::format("this is larger than {} MiB, the limit for XML; check that it "
                                   "is the XML file",
                                   XmlElement::kMaxBytes >> 20));
  }
  const std::string text = decodeXmlText(bytes, source);
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    if (text[i] == '\n') lineStarts.push_back(static_cast<std::ptrdiff_t>(i + 1));
  }
  Checker(*this, text).parse();
}

int XmlDocument::lineAt(std::ptrdiff_t offset) const {
  return static_cast<int>(std::upper_bound(lineStarts.begin(), lineStarts.end(), offset) -
                          lineStarts.begin());
}

std::string XmlDocument::where(pugi::xml_node node, std::ptrdiff_t offset) const {
  const std::string place = fmt::format("{}:{}", source, lineAt(offset));
  return isElement(node) ? place + ": " + xmlPath(node) : place;
}

std::string xmlPath(pugi::xml_node element) {
  std::string path;
  // Only a document that is being refused can be deeper than the limit.
  for (int depth = 0; isElement(element); element = element.parent()) {
    if (++depth > XmlElement::kMaxDepth) return "..." + path;
    const char* name = element.name();
    int position = 1;
    for (auto node = element.previous_sibling(name); node; node = node.previous_sibling(name)) {
      ++position;
    }
    const bool numbered =
        position > 1 || element.next_sibling(name) || name == std::string_view("elem");
    path.insert(0, numbered ? fmt::format("/{}[{}]", name, position) : fmt::format("/{}", name));
  }
  return path;
}

}  // namespace latjit::detail
