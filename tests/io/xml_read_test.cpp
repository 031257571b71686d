// XML input: values, structure, places in messages, encodings and what is refused.
#include <latjit/io/xml_element.h>
#include <unistd.h>

#include <random>

#include "support.h"

using namespace latjit;
using namespace latjit::test;
using namespace std::string_literals;

namespace {

XmlElement parse(const std::string& text) { return XmlElement::parse(text, "in.xml"); }
XmlElement value(const std::string& text) { return parse("<v>" + text + "</v>"); }

/// Latin-1 text in code units of `width` bytes.
std::string widen(const std::string& text, std::size_t width, bool bigEndian) {
  std::string wide(text.size() * width, '\0');
  for (std::size_t i = 0; i < text.size(); ++i)
    wide[i * width + (bigEndian ? width - 1 : 0)] = text[i];
  return wide;
}

std::string nested(int depth) {
  std::string opening, closing;
  for (int i = 0; i < depth; ++i) {
    opening += "<a>";
    closing += "</a>";
  }
  return opening + closing;
}

}  // namespace

TEST_CASE("values as people write them") {
  CHECK(value(" +12\n").as<int>() == 12);
  CHECK(value("010").as<int>() == 10);
  CHECK(value("-5000000000").as<std::int64_t>() == -5000000000);
  for (const char* text :
       {"1.0D-8", "+1d-08", " .1E-7 ", "1.e-8", "1.0<!-- c -->e<![CDATA[-8]]>"}) {
    CHECK(value(text).as<double>() == 1e-8);
  }
  CHECK(value(" True ").as<bool>());
  CHECK(!value("0").as<bool>());
  CHECK(value("\n a b\t").as<std::string>() == "a b");
  CHECK(value(" a ").text() == " a ");
  CHECK(value("&lt;&amp;lt;&#65;&#x20ac;<![CDATA[&lt;<]]>").text() == "<&lt;A\u20ac&lt;<");
  CHECK(parse("<v a='x&quot;y'/>").attribute("a") == "x\"y");
  CHECK(!parse("<v/>").attribute("a"));
}

TEST_CASE("values that are not what was asked for") {
  CHECK(ERROR_OF(value("3.7").as<int>()) ==
        "in.xml:1: /v: expected an integer, found '3.7'; correct the value");
  for (const char* text : {"", "1 2", "+-1", "++1", "0x10", "1e3", "4294967296"}) {
    CHECK_HAS(ERROR_OF(value(text).as<int>()), "expected an integer");
  }
  for (const char* text : {"", "nan", "inf", "1e999", "1,5", "1.0e", "0.1f", "1.0d", "0x1p3"}) {
    CHECK_HAS(ERROR_OF(value(text).as<double>()), "expected a finite number");
  }
  CHECK_HAS(ERROR_OF(value("yes").as<bool>()), "expected true or false, found 'yes'");
  CHECK_HAS(ERROR_OF(value("1<b/>").as<int>()), "found the element <b>");
  CHECK(ERROR_OF(value(std::string(100000, 'x')).as<int>()).size() < 200);
}

TEST_CASE("lists") {
  CHECK(value(" 1 -2\n\t+3 ").list<int>(3) == std::vector{1, -2, 3});
  CHECK(value("1<!-- a --> <!-- b -->2").list<int>() == std::vector{1, 2});
  CHECK(value("<elem>0.5</elem> <elem>1D0</elem>").list<double>() == std::vector{0.5, 1.0});
  CHECK(value("1 0 true").list<bool>() == std::vector{true, false, true});
  CHECK(value(" ").list<int>().empty());
  CHECK(value(" ").elems().empty());
  CHECK_HAS(ERROR_OF(value("4 4 4").list<int>(4)), "expected 4 values, found 3");
  CHECK_HAS(ERROR_OF(value("4, 4").list<int>()), "found '4,'");
  CHECK_HAS(ERROR_OF(value("<elem/>\n<Elem/>").elems()), "in.xml:2: /v/Elem: expected only <elem>");
  CHECK_HAS(ERROR_OF(value("1<elem>2</elem>").list<int>()), "found the text '1'");
}

TEST_CASE("ranges and choices") {
  CHECK(value("3").inRange(0, 3) == 3);
  CHECK(value("0").atLeast(0.0) == 0);
  CHECK(value("1e-300").positive<double>() == 1e-300);
  CHECK_HAS(ERROR_OF(value("4").inRange(0, 3)), "expected a value from 0 to 3, found '4'");
  CHECK_HAS(ERROR_OF(value("-1").inRange(0, 3)), "from 0 to 3");
  CHECK_HAS(ERROR_OF(value("1").atLeast(2)), "at least 2");
  CHECK_HAS(ERROR_OF(value("0").positive<int>()), "above 0");
  CHECK(value(" MR ").choice<int>({{"CG", 5}, {"MR", 7}}) == 7);
  CHECK_HAS(ERROR_OF(value("cg").choiceIndex({"CG", "MR"})),
            "found 'cg' (did you mean CG?); the choices are CG, MR");
}

TEST_CASE("children appear exactly once, and know their place") {
  const XmlElement root = parse(
      "<r>\n<list>\n<elem><a>1</a></elem>\n<elem>\n<b>2</b>\n<b>3</b>\n</elem>\n</list>\n"
      "<p><n>4</n></p></r>");
  CHECK(root.get<int>("p/n") == 4);
  CHECK(root.getOr("p/n", 9) == 4);
  CHECK(root.getOr("q/n", 9) == 9);
  CHECK(root.has("p"));
  CHECK(root.children().size() == 2);
  const XmlElement second = root.child("list").elems().at(1);
  CHECK(second.where() == "in.xml:4: /r/list/elem[2]");
  CHECK(ERROR_OF(second.child("a")) ==
        "in.xml:4: /r/list/elem[2]: expected the element <a>, found only <b>; add "
        "/r/list/elem[2]/a");
  CHECK(ERROR_OF(second.getOr("b", 0)) ==
        "in.xml:6: /r/list/elem[2]/b[2]: expected one <b>, found a second after that on line 5; "
        "keep one");
  CHECK_HAS(ERROR_OF(root.child("p/m")), "in.xml:9: /r/p: expected the element <m>");
  CHECK_HAS(ERROR_OF(root.allowOnly({"list", "q"})), "/r/p: expected only <list>, <q> here");
}

TEST_CASE("line ends and encodings change neither values nor line numbers") {
  const auto document = [](const std::string& declared, const std::string& end,
                           const std::string& umlaut) {
    return "<?xml version='1.0'" + declared + "?>" + end + "<!-- " + umlaut + umlaut + end +
           " -- --><r><t>&amp;" + end + "</t>" + end + "<v>J" + umlaut + "lich</v>" + end + "</r>";
  };
  const std::string latin = document("", "\r\n", "\xfc");
  for (const std::string& bytes :
       {document("", "\n", "\u00fc"), document("", "\r", "\u00fc"), latin,
        "\xef\xbb\xbf" + document(" encoding='ISO-8859-1'", "\n", "\u00fc"),
        document("", "\n", "\u00fc") + "\0\0"s, "\xef\xbb\xbf" + document("", "\r\n", "\u00fc"),
        document(" encoding='UTF-16'", "\n", "\u00fc"),
        document(" encoding=\"ISO-8859-1\"", "\n", "\xfc"),
        document(" encoding='macintosh'", "\n", "\x9f"), "\xff\xfe" + widen(latin, 2, false),
        "\xfe\xff" + widen(latin, 2, true), widen(latin, 2, false),
        "\xff\xfe\0\0"s + widen(latin, 4, false)}) {
    const XmlElement root = parse(bytes);
    CHECK(root.child("t").text() == "&\n");
    CHECK(root.child("v").text() == "J\u00fclich");
    CHECK(root.child("v").line() == 5);
  }
  CHECK_HAS(ERROR_OF(parse(document(" encoding='nope'", "\n", "\xfc"))), "encoding nope");
  CHECK_HAS(ERROR_OF(parse(widen(latin, 2, false) + "x")), "in.xml:6: malformed XML");
  CHECK(value(std::string(70000, '\n') + "<a/>").child("a").line() == 70001);
  CHECK(parse("\n<?xml version='1.0'?><!DOCTYPE r><r/><!-- end -->\n").line() == 2);
  CHECK(parse(" <?xml version='1.0'?><r>&lt;<!-- -- -->&gt;</r>").text() == "<>");
}

TEST_CASE("malformed XML is refused at its line") {
  const std::pair<std::string, std::string> cases[] = {
      {"", "1: malformed XML"},
      {"<!-- only -->", "1: malformed XML"},
      {"<a/>\n<b/>", "2: malformed XML: Extra content"},
      {"<a/>\n\nx", "3: malformed XML: Extra content"},
      {"junk\n<a/>", "1: malformed XML: Start tag expected"},
      {"<a/>\n<", "2: malformed XML"},
      {"<a/>\n</a>", "2: malformed XML"},
      {"<a/>\n\0<b/>"s, "2: malformed XML: there are bytes after the end"},
      {"<a>\n\x1b</a>", "2: /a: malformed XML"},
      {"<a>\n<b>\n<c/>\n</a>",
       "4: /a/b: malformed XML: Opening and ending tag mismatch: b line 2 and a"},
      {"<a>\n<b>1</b>\n", "3: /a: malformed XML: Premature end"},
      {"<a>\n<b>1</b", "2: /a/b: malformed XML"},
      {"<a>\n1 < 2</a>", "2: /a: malformed XML"},
      {"<a>\n<!-- open</a>", "2: /a: malformed XML: Comment not terminated"},
      {"<a><!-- x ---><b/>\n<!-- y --></a>", "2: /a: malformed XML: a comment before this"},
      {"<a>\nR & D</a>", "2: /a: malformed XML"},
      {"<a>1&#0;2</a>", "1: /a: malformed XML"},
      {"<a>&#4294967361;</a>", "1: /a: malformed XML"},
      {"<a x='1' x='2'/>", "1: malformed XML: Attribute x redefined"},
      {"<a x='<'/>", "1: malformed XML"},
      {"<a x=1/>", "1: malformed XML"},
      {"<a><b\u00a0/></a>", "1: /a: malformed XML"}};
  for (const auto& entry : cases) CHECK_HAS(ERROR_OF(parse(entry.first)), "in.xml:" + entry.second);
}

TEST_CASE("no DTD is loaded, and no entity expanded") {
  const Scratch scratch;
  const std::string file = "SYSTEM '" + scratch.write("<!ENTITY e '1'>") + "'";
  for (const std::string& type : {file, "[<!ENTITY e '1'>]"s, "[<!ENTITY e " + file + ">]"}) {
    CHECK(parse("<!DOCTYPE a " + type + "><a>2</a>").as<int>() == 2);
    CHECK_HAS(ERROR_OF(parse("<!DOCTYPE a " + type + "><a>&e;</a>")), "'e' not defined");
  }
}

TEST_CASE("paths select in document order, whatever the namespaces") {
  const XmlElement root = parse("<r xmlns='urn:a'><a>1</a><p:b>2</p:b><c><a>3</a></c></r>");
  CHECK(root.attribute("xmlns") == "urn:a");
  CHECK(root.get<int>("p:b") == 2);
  const std::vector<XmlElement> found = root.child("c").select("a | /r/a");
  REQUIRE(found.size() == 2);
  CHECK(found[0].as<int>() == 1);
  CHECK(found[1].as<int>() == 3);
  CHECK(root.select("/").at(0).name() == "r");
  for (const char* path : {"", "a[", "count(a)"})
    CHECK_HAS(ERROR_OF(root.select(path)), "in.xml:1: /r: expected a path");
}

TEST_CASE("a document cut anywhere is refused, and random damage gives at worst an Error") {
  const std::string sound =
      "<?xml version='1.0'?>\n<r a='1'><!-- c --><v>&lt;<![CDATA[x]]></v></r>";
  std::mt19937 random(1);
  for (std::size_t size = 0; size < sound.size(); ++size) {
    CHECK_HAS(ERROR_OF(parse(sound.substr(0, size))), "malformed XML");
    for (int trial = 0; trial < 20; ++trial) {
      std::string text = sound;
      text[size] = sound[random() % sound.size()];
      CHECK_NOTHROW(ERROR_OF(parse(text)));
    }
  }
}

TEST_CASE("limits on nesting and size") {
  CHECK_NOTHROW(parse(nested(XmlElement::kMaxDepth)));
  CHECK_HAS(ERROR_OF(parse(nested(XmlElement::kMaxDepth + 1))), "nested more than 256");
  CHECK_HAS(ERROR_OF(parse(nested(200000))), "nested more than 256");
  CHECK(ERROR_OF(parse(nested(200000).substr(0, 600000))).size() < 1000);
  const std::string large(std::size_t{11} << 20, '1');  // beyond libxml2's own limit
  CHECK(value(large).text().size() == large.size());
  const Scratch scratch;
  const std::string path = scratch.write("<a/>");
  std::filesystem::resize_file(path, XmlElement::kMaxBytes + 1);
  CHECK_HAS(ERROR_OF(XmlElement::readFile(path)), "larger than 64 MiB");
}

TEST_CASE("files and pipes") {
  const Scratch scratch;
  CHECK(XmlElement::readFile(scratch.write("<a/>")).file() == scratch.path("file"));
  CHECK_HAS(ERROR_OF(XmlElement::readFile(scratch.path("absent"))),
            "absent: there is no such file");
  CHECK_HAS(ERROR_OF(XmlElement::readFile(scratch.path(""))), "directory");
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  CHECK(write(ends[1], "<a>7</a>", 8) == 8);
  close(ends[1]);
  CHECK(XmlElement::readFile("/dev/fd/" + std::to_string(ends[0])).as<int>() == 7);
  close(ends[0]);
}
