// XML: the text of each type, round trips, paths, users' overloads and errors.
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

namespace User {

using namespace QDP;

struct Quark {
  Real mass;
  multi1d<int> source;
};

void write(XMLWriter& xml, const std::string& tag, const Quark& quark) {
  push(xml, tag);
  write(xml, "mass", quark.mass);
  write(xml, "source", quark.source);
  pop(xml);
}

void read(XMLReader& xml, const std::string& path, Quark& quark) {
  XMLReader top(xml, path);
  read(top, "mass", quark.mass);
  read(top, "source", quark.source);
}

}  // namespace User

namespace {

using namespace QDP;

template <class T>
std::string text(const T& value) {
  XMLBufferWriter xml;
  write(xml, "a", value);
  return xml.printCurrentContext();
}

XMLReader parsed(const std::string& document) {
  std::istringstream in(document);
  return XMLReader(in);
}

template <class T>
T valueOf(const std::string& document, const std::string& path = ".") {
  XMLReader xml = parsed(document);
  T value{};
  read(xml, path, value);
  return value;
}

template <class T>
T roundTrip(const T& value) {
  return valueOf<T>(text(value));
}

}  // namespace

TEST_CASE("numbers, strings and arrays have QDP++'s text") {
  CHECK(text(-3) == "<a>-3</a>\n");
  CHECK(text(1.0F / 3) == "<a>0.3333333</a>\n");
  CHECK(text(Real(1) / 3) == "<a>0.333333333333333</a>\n");
  CHECK(text(true) == "<a>true</a>\n");
  CHECK(text(Boolean(false)) == "<a>false</a>\n");
  CHECK(text("<b> & c") == "<a>&lt;b&gt; &amp; c</a>\n");
  CHECK(text(multi1d<bool>{true, false}) == "<a>1 0</a>\n");
  CHECK(text(multi1d<Real>{0.5, 2}) == "<a>0.5 2</a>\n");
  CHECK(text(multi1d<int>()) == "<a></a>\n");
  CHECK(text(cmplx(Real(1), Real(-2))) == "<a>\n  <re>1</re>\n  <im>-2</im>\n</a>\n");
  CHECK(text(std::vector<std::string>{"x y"}) == "<a>\n  <elem>x y</elem>\n</a>\n");
  CHECK(text(Seed(4097)) ==
        "<a>\n  <Seed>\n    <elem>1</elem>\n    <elem>1</elem>\n    <elem>0</elem>\n"
        "    <elem>0</elem>\n  </Seed>\n</a>\n");
}

TEST_CASE_FIXTURE(Scratch, "tensors have spin outside colour, and fields their sites in order") {
  Fermion psi;
  psi.elem().elem(2).elem(1).imag() = 7;
  CHECK(valueOf<int>(text(psi), "SpinVector/elem[@row=2]/Vector/elem[@row=1]/im") == 7);
  ColorMatrix u;
  u.elem().elem().elem(0, 2).real() = 5;
  CHECK(valueOf<int>(text(u), "Matrix/elem[3][@row=0][@col=2]/re") == 5);
  CHECK(valueOf<int>(text(siteNumbers() + 1), "OLattice/elem[@site=55][@coord='3 1 0 3']") == 56);
}

TEST_CASE_FIXTURE(Scratch, "what is written reads back") {
  CHECK(roundTrip(~0UL) == ~0UL);
  CHECK(roundTrip<std::string>(" a\r\n<b> ") == " a\r\n<b> ");
  CHECK(roundTrip<std::string>("").empty());
  CHECK(roundTrip(Seed(123456789012)) == Seed(123456789012));
  CHECK(roundTrip(std::vector{true, false}) == std::vector{true, false});
  CHECK(roundTrip(std::list{0.5, 2.0}) == std::list{0.5, 2.0});
  const std::map<std::string, std::pair<int, bool>> map{{"a", {1, true}}, {"b", {2, false}}};
  CHECK(roundTrip(map) == map);
  multi2d<int> table(2, 3);
  table(1, 2) = 9;
  CHECK(roundTrip(table)(1, 2) == 9);
  Array1dO<int> fromOne(2);
  fromOne[2] = 4;
  CHECK(roundTrip(fromOne)[2] == 4);
  const auto s = drawn<Propagator>();
  CHECK(distance(roundTrip(s), s) < 1e-13);
  const auto v = drawn<LatticeColorVector>();
  CHECK(distance(roundTrip(v), v) < 1e-12);
  const LatticeBoolean mask = siteNumbers() % 3 == 0;
  CHECK(text(roundTrip(mask)) == text(mask));
}

TEST_CASE("array templates find users' overloads") {
  const multi1d<std::vector<User::Quark>> quarks{{}, {{0.25, {1, 2}}}};
  const auto copy = roundTrip(quarks);
  CHECK(copy[0].empty());
  CHECK(toDouble(copy[1].at(0).mass) == 0.25);
  CHECK(copy[1][0].source[1] == 2);
}

TEST_CASE("paths are XPath, relative to the reader's element") {
  XMLReader xml = parsed("<r><p k='4'><a> 1 </a><elem>5</elem><elem>6</elem></p><b>x</b></r>");
  XMLReader p(xml, "p");
  int n = 0;
  for (const char* path : {"a", "./a", "/r/p/a", "//a", "/descendant::a[1]", "../p/a"}) {
    read(p, path, n = 0);
    CHECK(n == 1);
  }
  CHECK(p.count("elem") == 2);
  CHECK(p.count("b") == 0);
  xml.getAttribute("p", "k", n);
  CHECK(n == 4);
  xml.set<int>("/r/p/elem[2]", 8);
  read(p, "elem[2]", n);
  CHECK(n == 8);
  std::ostringstream out;
  XMLReader(xml, "b").print(out);
  p.printCurrentContext(out);
  CHECK(out.str() == "<b>x</b>\n<a> 1 </a>\n<elem>5</elem>\n<elem>8</elem>\n");
}

TEST_CASE("a reader at the path / stands above the root") {
  XMLReader xml = parsed("<r><a>1</a></r>");
  XMLReader top(xml, "/");
  CHECK(top.count("a") == 0);
  CHECK(top.count("/r/a") == 1);
  XMLReader root(top, "r");
  CHECK(root.count("a") == 1);
}

TEST_CASE("a reader that was never opened is written as nothing, and cannot be read") {
  XMLReader unopened;
  std::ostringstream out;
  unopened.printCurrentContext(out);
  CHECK(out.str().empty());
  CHECK(parsed(text(unopened)).count("/a[not(*)]") == 1);
  CHECK_FAILS(unopened.count("a"), "not open");
}

TEST_CASE("a list may hold a note and members that are switched off, and nothing else") {
  using Words = std::vector<std::string>;
  CHECK(valueOf<Words>("<a><annotation>x</annotation><elem>y</elem><noelem>z</noelem></a>") ==
        Words{"y"});
  CHECK_FAILS(valueOf<Words>("<a><elem>y</elem><Elem>z</Elem></a>"), "expected only <elem>");
}

TEST_CASE("markup is pasted by its own call, and lists by XMLArrayWriter") {
  XMLBufferWriter xml;
  push(xml, "r");
  xml.writeXML("<?xml version=\"1.0\"?>\n<a>1</a><b>&lt;</b>");
  write(xml, "c", XMLReader(parsed("<d><e>2</e></d>"), "e"));
  XMLArrayWriter list(xml, 1);
  push(list, "list");
  push(list, "ignored");
  push(list, "kept");
  list << 3;
  CHECK(
      xml.str() ==
      "<?xml version=\"1.0\"?>\n<r>\n  <a>1</a>\n  <b>&lt;</b>\n  <c>2</c>\n  <list>\n    <elem>\n"
      "      <kept>3</kept>\n    </elem>\n  </list>\n</r>\n");
  CHECK_FAILS(xml.writeXML("<a>"), "tag mismatch: a line 1");
}

TEST_CASE("errors name their place, and are both strings and exceptions") {
  CHECK_THROWS_AS(valueOf<int>("<a/>", "b"), std::string);
  CHECK_THROWS_AS(parsed("<a>"), std::string);
  CHECK_THROWS_AS(XMLReader("/no/such/file.xml"), std::string);
  CHECK_THROWS_AS(XMLFileWriter("/no/such/file.xml"), std::string);
  CHECK_THROWS_AS(XMLBufferWriter().closeTag(), std::string);
  CHECK_FAILS(valueOf<int>("<a>\n<b>3.7</b></a>", "b"), ":2: /a/b: expected an integer");
  CHECK_FAILS(valueOf<int>("<a><b/><b/></a>", "b"), "found 2");
  CHECK_FAILS(valueOf<int>("<a/>", "b["), "expected a path");
  CHECK_FAILS(valueOf<unsigned>("<a>-1</a>"), "from 0");
  CHECK_FAILS(valueOf<float>("<a>1e300</a>"), "finite");
  CHECK_FAILS(valueOf<multi1d<int>>("<a>1 x</a>"), "'x'");
  CHECK_FAILS(valueOf<ColorMatrix>(text(SpinMatrix())), "expected 9 <elem>, found 16");
  CHECK_FAILS(XMLReader().count("a"), "not open");
}

TEST_CASE_FIXTURE(Scratch, "a file appears whole, on flush, close or destruction") {
  const std::string first = "<?xml version=\"1.0\"?>\n<r>\n  <a>1</a>\n</r>\n";
  {
    XMLFileWriter xml(path);
    push(xml, "r");
    write(xml, "a", 1);
    CHECK(contents() == "absent");
    xml.flush();
    CHECK(contents() == first);
    write(xml, "b", 2);
    pop(xml);
  }
  CHECK(XMLReader(path).count("*") == 2);
  replace(first);
  const auto failHalfWay = [&] {
    XMLFileWriter xml(path);
    push(xml, "not/a/name");
  };
  CHECK_FAILS(failHalfWay(), "not an XML name");
  CHECK(contents() == first);
}

TEST_CASE_FIXTURE(Scratch, "exit(0) closes a file, and another status does not") {
  if (latjit::Ranks::count() > 1) return;
  for (const int status : {1, 0}) {
    XMLFileWriter(path).close();
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      XMLFileWriter xml(path);
      write(xml, "a", 1);
      std::exit(status);
    }
    waitpid(child, nullptr, 0);
    CHECK(contents().ends_with("<a>1</a>\n") == (status == 0));
  }
}
