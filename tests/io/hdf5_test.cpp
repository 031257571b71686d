// HDF5 files give back what went in, and appear whole or not at all.
#include <latjit/io/xml_to_hdf5.h>

#include <numeric>

#include "support.h"

using namespace latjit;
using namespace latjit::test;

namespace {

using Names = std::vector<std::string>;
using Complexes = std::vector<std::complex<double>>;

}  // namespace

TEST_CASE("HDF5 arrays and attributes") {
  const Scratch scratch;
  const std::string path = scratch.write("an earlier result");
  const std::vector<double> reals{0.1, 2, 3, 4, 5, -6e300};
  const std::vector<std::int64_t> integers{-1, std::int64_t{1} << 60};
  Hdf5Writer writer(path);
  writer.write("a/b/reals", reals, {2, 1, 3});
  writer.write("a/complex", std::vector<std::complex<float>>{{1, -2}}, {});
  writer.write("integers", integers, {2});
  writer.write("none", std::vector<double>(), {0, 4});
  writer.setAttribute("a/b", "who", "\u03c0 <&>");
  writer.setAttribute("a/b/reals", "mass", 0.25);
  CHECK(contentsOf(path) == "an earlier result");
  writer.commit();

  const Hdf5Reader reader(path);
  CHECK(reader.members() == Names{"a", "integers", "none"});
  CHECK(reader.shape("a/b/reals") == Hdf5Shape{2, 1, 3});
  CHECK(reader.read<double>("a/b/reals") == reals);
  CHECK(reader.read<std::complex<double>>("a/complex") == Complexes{{1, -2}});
  CHECK(reader.read<std::int64_t>("integers") == integers);
  CHECK(reader.read<double>("none").empty());
  CHECK(reader.textAttribute("a/b", "who") == "\u03c0 <&>");
  CHECK(reader.attribute<double>("a/b/reals", "mass") == 0.25);

  CHECK_HAS(ERROR_OF(reader.read<std::int64_t>("a/b/reals")), "does not hold integers");
  CHECK_HAS(ERROR_OF(reader.read<double>("a/complex")), "does not hold real");
  CHECK_HAS(ERROR_OF(reader.read<std::complex<double>>("integers")), "does not hold complex");
  CHECK_HAS(ERROR_OF(reader.textAttribute("a/b/reals", "mass")), "does not hold one text");
  CHECK_HAS(ERROR_OF(reader.shape("absent")), path + ": cannot read absent");
  CHECK_HAS(ERROR_OF(Hdf5Reader(scratch.write(contentsOf(path).substr(0, 900), "cut"))), "cut: ");
}

TEST_CASE("an HDF5 writer that has failed leaves nothing") {
  const Scratch scratch;
  const std::vector<double> three(3);
  for (const Hdf5Shape& shape : {Hdf5Shape{4}, Hdf5Shape{3}}) {
    Hdf5Writer writer(scratch.path("file"));
    writer.write("taken", three, {3});
    CHECK_HAS(ERROR_OF(writer.write("taken", three, shape)), "cannot write taken");
    CHECK_HAS(ERROR_OF(writer.commit()), "has failed");
  }
  CHECK(scratch.entries() == 0);
}

TEST_CASE("lists of numbers in XML are stacked, and other lists become groups") {
  const Scratch scratch;
  Hdf5Writer writer(scratch.path("file"));
  copyXmlToHdf5(R"(<r><Input><a>1</a></Input>
      <even><elem><p>0 1</p><c><elem><re>1</re><im>2</im></elem></c></elem>
            <elem><p>2 3</p><c><elem><re>3</re><im>4</im></elem></c></elem></even>
      <ragged><elem>1 2</elem><elem>3 4 5</elem></ragged>
      <named><elem><kind>POINT</kind></elem></named><twice>1</twice><twice>2</twice></r>)",
                writer, "g", [](std::string_view tag) { return tag == "Input"; });
  writer.commit();
  const Hdf5Reader reader(scratch.path("file"));
  CHECK(reader.members("g") == Names{"even", "named", "ragged", "twice", "twice_1"});
  CHECK(reader.shape("g/even/p") == Hdf5Shape{2, 2});
  CHECK(reader.shape("g/even/c") == Hdf5Shape{2, 1});
  CHECK(reader.read<std::complex<double>>("g/even/c") == Complexes{{1, 2}, {3, 4}});
  CHECK(reader.read<double>("g/ragged/1") == std::vector<double>{3, 4, 5});
  CHECK(reader.textAttribute("g/named/0", "kind") == "POINT");
}

TEST_CASE("a tree of results gives HDF5 the bytes that its XML gives") {
  XmlWriter xml;
  xml.push("r");
  xml.write("count", std::int64_t{1} << 40);
  xml.write("pion", std::vector<Complexes>{{{1, 0.1}, {3, 4}}, {{5, 6}, {7, -1e-300}}});
  xml.write("flags", std::vector{true, false});
  xml.write("none", std::vector<double>());
  xml.write("converged", true);
  xml.push("listed");
  xml.text("1");
  xml.text(" 2.5");
  xml.pop();
  xml.pop();
  const Scratch scratch;
  Hdf5Writer direct(scratch.path("direct")), parsed(scratch.path("parsed"));
  const auto keepAll = [](std::string_view /*tag*/) { return false; };
  copyToHdf5(xml.newest(), direct, "g", keepAll);
  copyXmlToHdf5(xml.str(), parsed, "g", keepAll);
  direct.commit();
  parsed.commit();
  CHECK(contentsOf(scratch.path("direct")) == contentsOf(scratch.path("parsed")));
  const Hdf5Reader reader(scratch.path("direct"));
  CHECK(reader.members("g") == Names{"count", "flags", "listed", "pion"});
  CHECK(reader.read<double>("g/count") == std::vector{0x1p40});
  CHECK(reader.read<double>("g/listed") == std::vector{1.0, 2.5});
  CHECK(reader.shape("g/pion") == Hdf5Shape{2, 2});
  CHECK(reader.read<std::complex<double>>("g/pion").back().imag() == -1e-300);
  CHECK(reader.textAttribute("g", "converged") == "true");
}

TEST_CASE("a flipped bit in an HDF5 array of any size is noticed") {
  const Scratch scratch;
  for (const Hdf5Shape& shape : {Hdf5Shape{}, Hdf5Shape{7}, Hdf5Shape{2, 5, 30001}}) {
    std::vector<double> values(std::reduce(shape.begin(), shape.end(), 1UL, std::multiplies()));
    std::iota(values.begin(), values.end(), 0.1);
    Hdf5Writer writer(scratch.path("file"));
    writer.write("a/values", values, shape);
    writer.commit();
    CHECK(Hdf5Reader(scratch.path("file")).read<double>("a/values") == values);
    std::string bytes = contentsOf(scratch.path("file"));
    CHECK(bytes.size() < 12 * values.size() + 4096);
    bytes.at(bytes.find(
        std::string{reinterpret_cast<const char*>(&values.back()), sizeof(double)})) ^= 1;
    CHECK_HAS(ERROR_OF(Hdf5Reader(scratch.write(bytes, "bad")).read<double>("a/values")),
              "bad: wrong checksum");
  }
}
