// XML output: QDP++'s layout of each type, written through XmlWriter.
#include <fmt/format.h>
#include <latjit/io/xml_element.h>

#include <algorithm>

#include "first_rank.h"
#include "lib/io/text.h"
#include "numbers.h"
#include "xml_layout.h"

namespace QDP {
namespace {

using namespace latjit::detail;
using latjit::XmlWriter;

constexpr const char* kDeclaration = "<?xml version=\"1.0\"?>\n";

void writeTensor(XmlWriter& xml, ValueType type, const char* words) {
  if (!type.shape.scalar()) {
    const OuterLevel outer(type);
    xml.push(outer.tag);
    for (int i = 0; i < outer.level.count(); ++i) {
      xml.push("elem", outer.attributes(i));
      writeTensor(xml, outer.entry, words + i * outer.entry.bytes());
      xml.pop();
    }
    xml.pop();
  } else if (type.shape.complex) {
    xml.write("re", numberText(type.number, words));
    xml.write("im", numberText(type.number, words + type.number.bytes));
  } else if (type.number.kind == NumberType::Kind::Bool) {
    xml.text(*words != 0 ? "true" : "false");
  } else {
    xml.text(numberText(type.number, words));
  }
}

std::string siteText(const std::vector<int>& extents, std::int64_t index) {
  std::vector<std::int64_t> site;
  for (const int extent : extents) {
    site.push_back(index % extent);
    index /= extent;
  }
  return fmt::to_string(fmt::join(site, " "));
}

template <class T>
void writeElement(XMLWriter& xml, const std::string& tag, const T& value) {
  xml.openTag(tag);
  (xml << value).closeTag();
}

}  // namespace

XmlWriter& XMLWriter::document() const {
  if (!document_) throw XMLError("XML output: the XMLFileWriter is not open; open() it first");
  return *document_;
}

void XMLWriter::openTag(const std::string& tag) {
  std::string name = tag;
  std::ranges::replace(name, ' ', '_');  // QDP++ lets spaces through, so programs have them
  withXmlErrors([&] { document().push(name); });
}

void XMLWriter::closeTag() {
  withXmlErrors([&] { document().pop(); });
}

void XMLWriter::emptyTag(const std::string& tag) { writeElement(*this, tag, ""); }

void XMLWriter::writeXML(const std::string& markup) {
  std::string_view body = trim(markup);
  if (body.empty()) return;
  const std::size_t end = body.starts_with("<?xml ") ? body.find("?>") : std::string_view::npos;
  body = end == std::string_view::npos ? markup : body.substr(end + 2);
  withXmlErrors([&] {
    const std::string wrapped = fmt::format("<pasted>{}</pasted>", body);
    document().embedContents(latjit::XmlElement::parse(wrapped, "pasted XML"));
  });
}

void XMLWriter::writeMarkupOrText(const std::string& text) {
  const std::string_view bare = trim(text);
  bare.starts_with('<') && bare.ends_with('>') ? writeXML(text) : writeText(text);
}

void XMLWriter::writeText(const std::string& text) {
  withXmlErrors([&] { document().text(text); });
}

void XMLWriter::writeValue(ValueType type, const void* words) {
  withXmlErrors([&] { writeTensor(document(), type, static_cast<const char*>(words)); });
}

void XMLWriter::writeListed(int position, NumberType type, const void* word) {
  writeText((position > 0 ? " " : "") + numberText(type, word));
}

void XMLWriter::writeField(const TypedField& field) {
  const latjit::Geometry geometry = geometryOf(field.field);
  const ValueType type = valueType(field.type);
  std::vector<char> words(geometry.volume() * type.bytes());
  exportSites(field.field, words.data(), field.type.word, words.size() / type.number.bytes);
  openTag("OLattice");
  XmlWriter& xml = document();
  for (std::int64_t site = 0; site < geometry.volume(); ++site) {
    xml.push("elem",
             {{"site", std::to_string(site)}, {"coord", siteText(geometry.extents(), site)}});
    writeTensor(xml, type, &words[site * type.bytes()]);
    xml.pop();
  }
  xml.pop();
}

void XMLBufferWriter::open(const std::string& markup) {
  document_ = std::make_shared<XmlWriter>(XmlWriter::fragment());
  writeXML(markup);
}

std::string XMLBufferWriter::str() const { return kDeclaration + printCurrentContext(); }

std::string XMLBufferWriter::printCurrentContext() const { return document().snapshot(); }

void XMLFileWriter::open(const std::string& path, bool declaration) {
  close();
  const auto xml = std::make_shared<XmlWriter>();
  withXmlErrors([&] {
    file_ = std::make_shared<PendingFile>(
        path, [xml, declaration] { return (declaration ? kDeclaration : "") + xml->snapshot(); });
  });
  document_ = xml;
}

void XMLFileWriter::flush() {
  if (file_) withXmlErrors([&] { file_->flush(); });
}

void XMLFileWriter::close() {
  document_.reset();
  if (file_) withXmlErrors([&] { std::exchange(file_, nullptr)->close(); });
}

XMLArrayWriter::XMLArrayWriter(XMLWriter& parent, int size) : size_(size) {
  document_ = parent.document_;
}

void XMLArrayWriter::openStruct(const std::string& tag) {
  const int depth = document().depth();
  openTag(depth == listDepth_ ? "elem" : tag);
  if (listDepth_ < 0 || depth < listDepth_) listDepth_ = depth + 1;
}

XMLWriter& operator<<(XMLWriter& xml, const std::string& text) {
  xml.writeText(text);
  return xml;
}

XMLWriter& operator<<(XMLWriter& xml, const latjit::Seed& seed) {
  xml.openTag("Seed");
  for (const int limb : seed.limbs()) write(xml, "elem", limb);
  xml.closeTag();
  return xml;
}

XMLWriter& operator<<(XMLWriter& xml, const XMLBufferWriter& buffer) {
  xml.writeXML(buffer.printCurrentContext());
  return xml;
}

void write(XMLWriter& xml, const std::string& tag, const std::string& text) {
  writeElement(xml, tag, text);
}

void write(XMLWriter& xml, const std::string& tag, const latjit::Seed& seed) {
  writeElement(xml, tag, seed);
}

void write(XMLWriter& xml, const std::string& tag, const XMLBufferWriter& buffer) {
  writeElement(xml, tag, buffer);
}

void write(XMLWriter& xml, const std::string& tag, int number) { writeElement(xml, tag, number); }

}  // namespace QDP
