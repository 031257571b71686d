// libxml2 decodes and checks the text, and the handlers here build the tree. There is no handler
// for a DTD or an entity, so none is loaded or expanded.
#include "lib/io/xml/document.h"

#include <fmt/core.h>
#include <latjit/error.h>
#include <latjit/io/xml_element.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "lib/io/input_file.h"
#include "lib/io/text.h"

namespace latjit::detail {
namespace {

using namespace std::string_view_literals;

/// Slips that leave no doubt about the meaning: -- in a comment, and spaces before the declaration.
constexpr std::array kHarmlessFaults{XML_ERR_HYPHEN_IN_COMMENT, XML_ERR_RESERVED_XML_NAME};

bool hasByteOrderMark(std::string_view bytes) {
  return bytes.substr(0, 1).find_first_of("\xef\xfe\xff") == 0;
}

/// While it lives, it keeps the first of this thread's errors, which libxml2 would print.
class FirstFault {
 public:
  FirstFault() {
    static std::once_flag once;
    std::call_once(once, xmlInitParser);
    formerHandler_ = xmlStructuredError;
    formerContext_ = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(this, [](void* self, auto* error) {
      if (error->level < XML_ERR_ERROR || std::ranges::count(kHarmlessFaults, error->code)) return;
      const std::string_view text = error->message == nullptr ? "" : error->message;
      static_cast<FirstFault*>(self)->note(error->line, text.substr(0, text.find('\n')),
                                           error->code);
    });
  }
  FirstFault(const FirstFault&) = delete;
  ~FirstFault() { xmlSetStructuredErrorFunc(formerContext_, formerHandler_); }

  void note(int at, std::string_view what, int kind = XML_ERR_OK) {
    constexpr std::size_t kLongest = 200;
    if (cause) return;
    line = at;
    code = kind;
    cause = what.substr(0, kLongest);
  }

  std::optional<std::string> cause;
  int line = 0;
  int code = XML_ERR_OK;

 private:
  xmlStructuredErrorFunc formerHandler_;
  void* formerContext_;
};

/// The tree stops growing at the first fault, so `open` is then the element that has it.
struct TreeBuilder {
  /// Without an `encoding`, the byte order mark tells it, or else the declaration.
  TreeBuilder(std::string_view bytes, const char* encoding) {
    const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> owner(xmlNewParserCtxt(),
                                                                         xmlFreeParserCtxt);
    if (!owner || !tree) throw std::bad_alloc();
    parser = owner.get();
    parser->_private = this;
    *parser->sax = handlers();
    const bool known = encoding != nullptr || hasByteOrderMark(bytes);
    xmlFreeDoc(xmlCtxtReadMemory(parser, bytes.data(), static_cast<int>(bytes.size()), nullptr,
                                 encoding,
                                 XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE |
                                     XML_PARSE_RECOVER | (known ? XML_PARSE_IGNORE_ENC : 0)));
    if (fault.line == 0) fault.line = std::max(1, xmlSAX2GetLineNumber(parser));
    // A NUL ends the text for libxml2. Only more of them may follow.
    if (bytes.find_first_not_of('\0', xmlByteConsumed(parser)) != std::string_view::npos)
      fault.note(fault.line, "there are bytes after the end of the document");
    if (xmlDocGetRootElement(tree.get()) == nullptr) fault.note(1, "Document is empty");
  }

  static TreeBuilder& of(void* parser) {
    return *static_cast<TreeBuilder*>(static_cast<xmlParserCtxt*>(parser)->_private);
  }

  static xmlSAXHandler handlers() {
    xmlSAXHandler sax{};
    sax.startDocument = xmlSAX2StartDocument;  // or libxml2 would keep entities by itself
    sax.startElement = [](void* parser, const xmlChar* name, const xmlChar** attributes) {
      of(parser).start(name, attributes);
    };
    sax.endElement = [](void* parser, const xmlChar* /*name*/) { of(parser).end(); };
    sax.ignorableWhitespace = sax.characters = [](void* parser, const xmlChar* piece, int size) {
      of(parser).text.append(reinterpret_cast<const char*>(piece), size);
    };
    // These two follow a harmless fault, after which libxml2 would drop every &amp; and its like.
    sax.processingInstruction = [](void* parser, const xmlChar* /*target*/,
                                   const xmlChar* /*data*/) { of(parser).parser->wellFormed = 1; };
    sax.comment = [](void* parser, const xmlChar* comment) {
      of(parser).parser->wellFormed = 1;
      if (viewOf(comment).find("-->") == std::string_view::npos) return;  // which it ran past
      of(parser).fault.note(xmlSAX2GetLineNumber(parser),
                            "a comment before this ends in ---> for -->");
    };
    return sax;
  }

  void start(const xmlChar* name, const xmlChar** attributes) {
    const std::intptr_t line = xmlSAX2GetLineNumber(parser);
    if (++depth > XmlElement::kMaxDepth) {
      fault.note(
          static_cast<int>(line),
          fmt::format("elements are nested more than {} deep, the limit", XmlElement::kMaxDepth));
    }
    if (fault.cause) return xmlStopParser(parser);
    endText();
    open = xmlAddChild(open, xmlNewDocNode(tree.get(), nullptr, name, nullptr));
    // The node's own line has 16 bits.
    open->_private = reinterpret_cast<void*>(line);  // NOLINT(performance-no-int-to-ptr)
    for (; attributes != nullptr && *attributes != nullptr; attributes += 2)
      xmlNewProp(open, attributes[0], attributes[1]);
  }

  void end() {
    if (fault.cause) return;
    endText();
    open = open->parent;
    --depth;
  }

  void endText() {
    if (text.empty()) return;
    xmlAddChild(open, xmlNewDocText(tree.get(), reinterpret_cast<const xmlChar*>(text.c_str())));
    text.clear();
  }

  FirstFault fault;
  std::shared_ptr<xmlDoc> tree{xmlNewDoc(nullptr), xmlFreeDoc};
  xmlNode* open = reinterpret_cast<xmlNode*>(tree.get());
  xmlParserCtxt* parser = nullptr;
  std::string text;
  int depth = 0;
};

std::shared_ptr<xmlDoc> parseTree(std::string_view bytes, const std::string& source,
                                  const char* encoding) {
  const TreeBuilder built(bytes, encoding);
  if (!built.fault.cause) return built.tree;
  const int code = built.fault.code;
  if (encoding == nullptr && !hasByteOrderMark(bytes) &&
      (code == XML_ERR_INVALID_CHAR || code == XML_ERR_INVALID_ENCODING)) {
    const bool isUtf8 =
        xmlCheckUTF8(reinterpret_cast<const xmlChar*>(std::string(bytes).c_str())) != 0;
    return parseTree(bytes, source, isUtf8 ? "UTF-8" : "ISO-8859-1");
  }
  std::string cause = *built.fault.cause;
  std::string place = fmt::format("{}:{}", source, built.fault.line);
  if (isElement(built.open)) {
    place += ": " + xmlPath(built.open);
    // With these handlers, libxml2 does not know where a mismatched tag was opened.
    if (const std::size_t at = cause.find(" line 0 "); at != std::string::npos)
      cause.replace(cause.find('0', at), 1, std::to_string(lineOf(built.open)));
  }
  failInFile(place, fmt::format("malformed XML: {}; correct it (in text, write &lt; for < and "
                                "&amp; for &), or check that this is the XML file",
                                cause));
}

}  // namespace

XmlDocument::XmlDocument(std::string_view bytes, std::string sourceName)
    : source(std::move(sourceName)) {
  if (bytes.size() > XmlElement::kMaxBytes) {
    failInFile(source, fmt::format("this is larger than {} MiB, the limit for XML; check that it "
                                   "is the XML file",
                                   XmlElement::kMaxBytes >> 20));
  }
  std::string withLineFeeds;  // libxml2 reads a lone CR, but does not count it as a line
  if (bytes.find_first_of("\n\0"sv) == std::string_view::npos) {
    std::ranges::replace(withLineFeeds = bytes, '\r', '\n');
    bytes = withLineFeeds;
  }
  const bool isUtf32 = bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv);
  tree =
      parseTree(bytes, source, isUtf32 ? "UTF-32" : nullptr);  // whose mark libxml2 does not know
}

std::vector<xmlNode*> childNodes(const xmlNode* element) {
  std::vector<xmlNode*> nodes;
  for (xmlNode* node = element->children; node != nullptr; node = node->next) nodes.push_back(node);
  return nodes;
}

std::vector<std::pair<std::string, std::string>> attributesOf(const xmlNode* element) {
  std::vector<std::pair<std::string, std::string>> all;
  for (const xmlAttr* entry = element->properties; entry != nullptr; entry = entry->next) {
    all.emplace_back(viewOf(entry->name),
                     viewOf(entry->children == nullptr ? nullptr : entry->children->content));
  }
  return all;
}

int lineOf(const xmlNode* element) {
  return static_cast<int>(reinterpret_cast<std::intptr_t>(element->_private));
}

std::string xmlPath(const xmlNode* element) {
  if (!isElement(element)) return {};
  const std::string_view name = viewOf(element->name);
  int namesakes = 0, position = 0;
  for (const xmlNode* node : childNodes(element->parent)) {
    if (isElement(node) && viewOf(node->name) == name) ++namesakes;
    if (node == element) position = namesakes;
  }
  return fmt::format("{}/{}{}", xmlPath(element->parent), name,
                     namesakes > 1 || name == "elem" ? fmt::format("[{}]", position) : "");
}

std::vector<xmlNode*> selectElements(xmlNode* from, const std::string& xpath) {
  FirstFault fault;
  const std::shared_ptr<xmlXPathContext> context(xmlXPathNewContext(from->doc),
                                                 xmlXPathFreeContext);
  const std::shared_ptr<xmlXPathObject> found(
      xmlXPathNodeEval(from, reinterpret_cast<const xmlChar*>(xpath.c_str()), context.get()),
      xmlXPathFreeObject);
  if (!found || found->type != XPATH_NODESET) {
    throw Error(fmt::format("expected a path such as a/b or elem[2], found {} ({}); correct it",
                            excerpt(xpath), lowerCase(fault.cause.value_or("this is a value"))));
  }
  std::vector<xmlNode*> elements;
  for (int i = 0; i < xmlXPathNodeSetGetLength(found->nodesetval); ++i) {
    xmlNode* node = found->nodesetval->nodeTab[i];
    if (node->type == XML_DOCUMENT_NODE) node = xmlDocGetRootElement(from->doc);
    if (isElement(node)) elements.push_back(node);
  }
  return elements;
}

}  // namespace latjit::detail
