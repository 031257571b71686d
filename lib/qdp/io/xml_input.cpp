// XML input: XPath look-ups on an XmlElement, and QDP++'s layout of each type.
#include <fmt/core.h>
#include <latjit/io/xml_element.h>
#include <latjit/qdp/xml.h>
#include <latjit/ranks.h>

#include <cstring>
#include <istream>
#include <ostream>

#include "first_rank.h"
#include "lib/io/text.h"
#include "numbers.h"
#include "xml_layout.h"

namespace QDP {
namespace {

using namespace latjit::detail;
using latjit::XmlElement;
using latjit::XmlWriter;

void readNumber(const XmlElement& element, std::string_view text, NumberType type, char* word) {
  if (parseNumber(text.size() > 1 ? trim(text) : text, type, word)) return;
  element.fail(
      fmt::format("expected {}, found {}; correct the value", describe(type), excerpt(text)));
}

std::vector<XmlElement> entries(const XmlElement& parent, const char* tag, std::size_t count) {
  const XmlElement list = parent.child(tag);
  std::vector<XmlElement> found = list.elems();
  if (found.size() != count) {
    list.fail(fmt::format("expected {0} <elem>, found {1}; give {0}", count, found.size()));
  }
  return found;
}

/// Entries are taken in their order, so the indices that they state must agree with it.
void checkIndices(const XmlElement& entry, const XmlWriter::Attributes& expected) {
  for (const auto& [name, value] : expected) {
    const std::string stated = entry.attribute(name).value_or(value);
    if (trim(stated) == value) continue;
    entry.fail(fmt::format("expected {}=\"{}\", found {}; put the entries in order", name, value,
                           excerpt(stated)));
  }
}

void readTensor(const XmlElement& element, ValueType type, char* words) {
  if (!type.shape.scalar()) {
    const OuterLevel outer(type);
    int index = 0;
    for (const XmlElement& entry : entries(element, outer.tag, outer.level.count())) {
      checkIndices(entry, outer.attributes(index));
      readTensor(entry, outer.entry, words + index++ * outer.entry.bytes());
    }
  } else if (type.shape.complex) {
    readTensor(element.child("re"), {type.number}, words);
    readTensor(element.child("im"), {type.number}, words + type.number.bytes);
  } else {
    readNumber(element, element.text(), type.number, words);
  }
}

std::string readStream(std::istream& in) {
  std::string text;
  std::array<char, 4096> piece{};
  while (in && text.size() <= XmlElement::kMaxBytes) {
    text.append(piece.data(), in.read(piece.data(), piece.size()).gcount());
  }
  return text;
}

/// In a list: a note, or a member that is switched off.
bool isRemark(std::string_view name) { return name == "annotation" || name.starts_with("no"); }

}  // namespace

struct XMLReader::State {
  std::optional<XmlElement> element{};
  bool derived = false;
  std::string text{};  ///< Until it is parsed.
  std::string source{};
  bool aboveRoot =
      false;  ///< It was made by the path "/", so its paths begin with the root's name.

  std::vector<XmlElement> select(const std::string& xpath) {
    const char* const start = aboveRoot && !xpath.starts_with('/') ? "/" : "";
    return withXmlErrors([&] { return parsed().select(start + xpath); });
  }

  const XmlElement& parsed() {
    if (!element) element = withXmlErrors([&] { return XmlElement::parse(text, source); });
    text = {};
    return *element;
  }

  bool isXml() {
    try {
      parsed();
    } catch (const XMLError&) {
      return false;
    }
    return true;
  }
};

XMLReader::XMLReader(const XMLReader& parent, const std::string& xpath) {
  const std::vector<XmlElement> found = parent.state().select(xpath);
  if (found.empty()) {
    parent.fail(fmt::format("expected one element at the path {}, found none; add it", xpath));
  }
  if (found.size() > 1) {
    parent.fail(fmt::format(
        "expected one element at the path {}, found {}, the first two on lines {} and {}; keep one",
        xpath, found.size(), found[0].line(), found[1].line()));
  }
  *this = at(found[0]);
  if (xpath == "/") *state_ = {.element = found[0], .aboveRoot = true};
}

XMLReader XMLReader::at(const XmlElement& element) {
  XMLReader reader;
  reader.state_ = std::make_shared<State>(State{element, true});
  return reader;
}

void XMLReader::open(const std::string& path) {
  openRecord(withXmlErrors([&] { return readOnFirstRank(path, XmlElement::kMaxBytes); }), path);
  element();
}

void XMLReader::open(std::istream& in) {
  openRecord(latjit::Ranks::fromFirst([&] { return readStream(in); }), "XML stream");
  element();
}

void XMLReader::open(const XMLBufferWriter& buffer) {
  openRecord(latjit::Ranks::fromFirst([&] { return buffer.str(); }), "XML buffer");
  element();
}

void XMLReader::openRecord(const std::string& text, const std::string& source) {
  state_ = std::make_shared<State>(State{.text = text, .source = source});
}

XMLReader::State& XMLReader::state() const {
  if (!state_) throw XMLError("XML input: the XMLReader is not open; open() it first");
  return *state_;
}

const XmlElement& XMLReader::element() const { return state().parsed(); }

bool XMLReader::is_derived() const { return state_ && state_->derived; }

int XMLReader::count(const std::string& xpath) const {
  return static_cast<int>(state().select(xpath).size());
}

void XMLReader::print(std::ostream& out) const {
  if (!state_) return;
  XmlWriter xml;
  if (state().isXml()) xml.embed(element());
  out << xml.snapshot() << state().text;
}

void XMLReader::printCurrentContext(std::ostream& out) const {
  if (!is_derived()) return print(out);
  XmlWriter xml = XmlWriter::fragment();
  xml.embedContents(element());
  out << xml.snapshot();
}

XMLReader XMLReader::attribute(const std::string& xpath, const std::string& name) const {
  const XMLReader owner(*this, xpath);
  const std::optional<std::string> value = owner.element().attribute(name);
  if (!value) owner.fail(fmt::format("expected the attribute {}, found none; add it", name));
  XmlWriter xml;
  xml.write(name, *value);
  XMLReader reader;
  reader.openRecord(xml.snapshot(), "the attribute of " + owner.element().where());
  return reader;
}

void XMLReader::replace(const std::string& xpath, const XMLBufferWriter& value) {
  const XMLReader target(*this, xpath);
  target.text();  // Refuses child elements, at which other readers may stand.
  XmlElement(target.element()).replaceContents(XmlElement::parse(value.str(), "XML buffer"));
}

void XMLReader::fail(const std::string& message) const {
  throw XMLError(element().where() + ": " + message);
}

std::string XMLReader::text() const {
  return withXmlErrors([&] { return element().text(); });
}

void XMLReader::readValue(ValueType type, void* words) const {
  std::string value(type.bytes(), '\0');
  withXmlErrors([&] { readTensor(element(), type, value.data()); });
  value.copy(static_cast<char*>(words), value.size());
}

std::string XMLReader::readNumbers(NumberType type) const {
  return withXmlErrors([&] {
    const std::vector<std::string> texts = element().list<std::string>();
    std::string words(texts.size() * type.bytes, '\0');
    for (std::size_t i = 0; i < texts.size(); ++i) {
      readNumber(element(), texts[i], type, &words[i * type.bytes]);
    }
    return words;
  });
}

void XMLReader::readField(const TypedField& field) const {
  const std::int64_t volume = geometryOf(field.field).volume();
  const ValueType type = valueType(field.type);
  std::vector<char> words;
  withXmlErrors([&] {
    std::int64_t site = 0;
    for (const XmlElement& entry : entries(element(), "OLattice", volume)) {
      checkIndices(entry, {{"site", std::to_string(site)}});
      words.resize(words.size() + type.bytes());
      readTensor(entry, type, &words[site++ * type.bytes()]);
    }
  });
  importSites(field.field, words.data(), field.type.word, words.size() / type.number.bytes);
}

std::vector<XMLReader> XMLReader::members() const {
  std::vector<XMLReader> readers;
  for (const XmlElement& member : withXmlErrors([&] { return element().elems(isRemark); })) {
    readers.push_back(at(member));
  }
  return readers;
}

XMLWriter& operator<<(XMLWriter& xml, const XMLReader& reader) {
  if (!reader.state_) return xml;
  if (!reader.state().isXml()) return xml << reader.state().text;
  XmlWriter copy = XmlWriter::fragment();
  reader.is_derived() ? copy.embedContents(reader.element()) : copy.embed(reader.element());
  xml.writeXML(copy.snapshot());
  return xml;
}

void write(XMLWriter& xml, const std::string& tag, const XMLReader& reader) {
  xml.openTag(tag);
  (xml << reader).closeTag();
}

void read(XMLReader& xml, const std::string& xpath, std::string& text) {
  text = XMLReader(xml, xpath).text();
}

void read(XMLReader& xml, const std::string& xpath, latjit::Seed& seed) {
  XMLReader top(xml, xpath);
  std::vector<int> found;
  read(top, "Seed", found);
  if (found.size() != 4) top.fail("expected a <Seed> of four <elem>; give four");
  try {
    seed = latjit::Seed::fromLimbs({found[0], found[1], found[2], found[3]});
  } catch (const latjit::Error& error) {
    top.fail(error.what());
  }
}

}  // namespace QDP
