// XML output: its layout, and that what is written reads back the same.
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <array>
#include <bit>
#include <complex>
#include <random>

#include "support.h"

using namespace latjit;
using namespace latjit::test;

namespace {

template <class T>
XmlElement writtenAndRead(const T& value, const XmlWriter::Attributes& attributes = {}) {
  XmlWriter xml;
  xml.write("v", value, attributes);
  return XmlElement::parse(xml.str(), "out.xml");
}

}  // namespace

TEST_CASE("Chroma's layout") {
  XmlWriter xml;
  xml.push("r");
  xml.write("n", -3);
  xml.write("f", 0.1F);
  xml.write("b", true);
  xml.write("s", "text", {{"row", "1"}});
  xml.write("nrow", std::array{4, 4, 4, 8});
  xml.write("flags", std::vector{true, false});
  xml.write("z", std::vector{std::complex(0.5, -1e-20)});
  xml.write("moms", std::vector<std::vector<int>>{{0, 1}, {}});
  xml.pop();
  const Scratch scratch;
  xml.save(scratch.path("out.xml"));
  CHECK(contentsOf(scratch.path("out.xml")) == R"(<?xml version="1.0"?>
<r>
  <n>-3</n>
  <f>0.1</f>
  <b>true</b>
  <s row="1">text</s>
  <nrow>4 4 4 8</nrow>
  <flags>1 0</flags>
  <z>
    <elem>
      <re>0.5</re>
      <im>-1e-20</im>
    </elem>
  </z>
  <moms>
    <elem>0 1</elem>
    <elem></elem>
  </moms>
</r>
)");
}

TEST_CASE("doubles read back exactly") {
  std::mt19937_64 random(1);
  std::vector values = {0.1, 1.0 / 3, 5e-324, 1.7976931348623157e308};
  while (values.size() < 1000) {
    const auto x = std::bit_cast<double>(random());
    if (std::isfinite(x)) values.push_back(x);
  }
  CHECK(writtenAndRead(values).list<double>() == values);
}

TEST_CASE("text stays text") {
  const std::string text = " </v><!-- &amp; ]]> \"q\" \r\n\t\u00fc\U0001d6fd ";
  const XmlElement read = writtenAndRead(text, {{"a", text}});
  CHECK(read.text() == text);
  CHECK(read.attribute("a") == text);
  CHECK(writtenAndRead("a\x01\xff").text() == "a\ufffd\ufffd");
}

TEST_CASE("an embedded element is indented, and its text is kept") {
  XmlWriter xml;
  xml.push("Input");
  xml.embed(XmlElement::parse(
      "<a k='&lt;'><!-- c -->\r\n\t<b> 1<![CDATA[<]]></b><m>x<i>y</i> z</m><e/></a>", "in.xml"));
  xml.pop();
  CHECK_HAS(xml.str(),
            "<Input>\n  <a k=\"&lt;\">\n    <b> 1&lt;</b>\n    <m>x<i>y</i> z</m>\n    <e></e>\n"
            "  </a>\n</Input>\n");
}

TEST_CASE("text among elements keeps its spacing, and a mark can be gone back to") {
  XmlWriter xml;
  xml.push("r");
  const XmlWriter::Mark mark = xml.mark();
  xml.write("big", ~std::uint64_t{0});
  CHECK(xml.since(mark) == "  <big>18446744073709551615</big>\n");
  xml.push("unfinished");
  xml.text("x");
  xml.rewind(mark);
  CHECK(xml.snapshot() == "<r>\n</r>\n");
  xml.text("a");
  xml.write("b", 1);
  xml.embedContents(XmlElement::parse("<c>d<e/></c>", "in.xml"));
  CHECK(xml.snapshot() == "<r>a<b>1</b>\nd<e></e></r>\n");
}

TEST_CASE("what would give a bad document is refused") {
  XmlWriter xml;
  CHECK_HAS(ERROR_OF(xml.str()), "empty");
  CHECK_HAS(ERROR_OF(xml.pop()), "no open element");
  xml.push("r");
  CHECK_HAS(ERROR_OF(xml.str()), "/r is still open");
  CHECK_HAS(ERROR_OF(xml.write("x", std::vector{1.0, double{NAN}})), "/r/x: expected a finite");
  CHECK_HAS(ERROR_OF(xml.write("x", INFINITY)), "/r/x: expected a finite");
  for (const char* name : {"", "a b", "1a", "a><b"}) {
    CHECK_HAS(ERROR_OF(xml.push(name)), "not an XML name");
  }
  CHECK_HAS(ERROR_OF(xml.push("a", {{"k", "1"}, {"k", "2"}})), "invalid or repeated");
  xml.pop();
  CHECK_HAS(ERROR_OF(xml.push("s")), "second root");
  CHECK_HAS(xml.str(), "?>\n<r>\n</r>\n");
}
