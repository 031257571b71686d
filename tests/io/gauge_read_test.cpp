// Sound gauge files of every layout give back the links that went in.
#include <latjit/io/xml_writer.h>

#include <cmath>

#include "gauge_builder.h"
#include "support.h"

using namespace latjit;
using namespace latjit::test;

namespace {

template <class Real>
double largestDifference(const std::array<std::vector<Real>, 4>& got, const Links& expected) {
  double largest = 0;
  for (int mu = 0; mu < 4; ++mu) {
    REQUIRE(got[mu].size() == expected[mu].size());
    for (std::size_t i = 0; i < got[mu].size(); ++i) {
      largest = std::max(largest, std::abs(got[mu][i] - expected[mu][i]));
    }
  }
  return largest;
}

std::array<double*, 4> pointersTo(Links& u, std::size_t site) {
  return {&u[0][18 * site], &u[1][18 * site], &u[2][18 * site], &u[3][18 * site]};
}

void checkRoundTrip(const GaugeBuilder& built, GaugeFormat format) {
  INFO(std::string(formatName(format)), " bits ", built.precision, " rows ", built.rows);
  const Scratch scratch;
  const bool bare = format == GaugeFormat::BareLime;
  const GaugeHeader header = readGaugeHeader(scratch.write(built.file(format)),
                                             bare ? std::optional(built.dims) : std::nullopt);
  CHECK(header.format == format);
  CHECK(header.dims == built.dims);
  CHECK(header.precision == built.precision);
  CHECK(header.byteOrder == built.order);
  const auto file = readGaugeLinks<double>(header);
  CHECK(file.warning.has_value() ==
        (bare || format == GaugeFormat::Szin || format == GaugeFormat::OpenQcd));
  const double rebuildError = built.rows == 2 ? 1e-15 : 0;
  CHECK(largestDifference(file.links, built.links) <=
        (built.precision == 32 ? 2e-7 : rebuildError));
  CHECK(largestDifference(readGaugeLinks<float>(header).links, file.links) <= 3e-8);
}

std::string recordOf(const std::string& bytes) {
  const Scratch scratch;
  XmlWriter xml;
  writeGaugeRecord(xml, readGaugeHeader(scratch.write(bytes)));
  return xml.str();
}

}  // namespace

TEST_CASE("every format is read in each byte order, precision and number of rows") {
  GaugeBuilder built;
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    for (const int precision : {32, 64}) {
      for (const int rows : {2, 3}) {
        built.order = order;
        built.precision = precision;
        built.rows = rows;
        checkRoundTrip(built, GaugeFormat::Nersc);
        checkRoundTrip(built, GaugeFormat::Ildg);
        if (rows == 2) continue;
        checkRoundTrip(built, GaugeFormat::Scidac);
        checkRoundTrip(built, GaugeFormat::BareLime);
        if (precision == 32) checkRoundTrip(built, GaugeFormat::Milc);
      }
    }
  }
}

TEST_CASE("ranges read backwards in small pieces equal one whole read") {
  const Scratch scratch;
  const GaugeBuilder built;
  for (const GaugeFormat format : kChecksummedFormats) {
    const GaugeHeader header = readGaugeHeader(scratch.write(built.file(format)));
    for (const std::size_t pieceBytes : {1, 1024}) {
      Links links = built.links;
      GaugeDigest digest;
      for (const auto& [first, count] : {std::pair(71, 49), {70, 1}, {70, 0}, {0, 70}}) {
        CHECK_HAS(ERROR_OF(verifyGaugeDigest(header, digest)), "all 120 sites");
        digest += readGaugeSites(header, first, count, pointersTo(links, first), pieceBytes);
      }
      CHECK(!verifyGaugeDigest(header, digest));
      CHECK(links == readGaugeLinks<double>(header).links);
      CHECK_HAS(ERROR_OF(readGaugeSites(header, 119, 2, pointersTo(links, 0))), "the file has 120");
    }
  }
}

TEST_CASE("offsets and checksum rotations are right beyond 2^32 sites") {
  const Scratch scratch;
  const GaugeBuilder one({1, 1, 1, 1});
  GaugeBuilder huge = one;
  huge.dims = {256, 256, 256, 257};
  const std::uint64_t sites = std::uint64_t{257} << 24, period = 29 * 31;
  const std::string path = scratch.write(huge.milc().substr(0, 96));
  std::error_code noSparseFiles;
  std::filesystem::resize_file(path, 96 + 288 * (sites - 1), noSparseFiles);
  if (noSparseFiles) {
    MESSAGE("skipped: this file system cannot hold a sparse 1.2 TB file");
    return;
  }
  std::ofstream(path, std::ios::binary | std::ios::app) << one.payload();

  GaugeHeader header = readGaugeHeader(path);
  CHECK(header.sites() == sites);
  const std::string stored = one.payload();
  for (const GaugeFormat format : {GaugeFormat::Milc, GaugeFormat::Ildg}) {
    header.format = format;
    Links far = one.links, near = one.links;
    const GaugeDigest digest = readGaugeSites(header, sites - 1, 1, pointersTo(far, 0));
    CHECK(largestDifference(far, one.links) < 1e-7);
    CHECK(digest == decodeGaugeSites(header, (sites - 1) % period, std::as_bytes(std::span(stored)),
                                     pointersTo(near, 0)));
  }
}

TEST_CASE("NERSC headers may have CRLF, other spacing and missing keys") {
  const Scratch scratch;
  GaugeBuilder built;
  built.order = std::endian::little;
  std::string bytes = built.nersc();
  bytes = replaced(bytes, "BEGIN_HEADER\n", "BEGIN_HEADER\r\n\r\n");
  bytes = replaced(bytes, "END_HEADER\n", "END_HEADER\r\n");
  bytes = replaced(bytes, "DIMENSION_2 = 4\n", "  DIMENSION_2=4 \r\n");
  bytes = replaced(bytes, "DATATYPE = 4D_SU3_GAUGE_3x3\n", "");
  bytes = replaced(bytes, "IEEE32LITTLE", "IEEE32");
  bytes = replaced(bytes, "0.25", "2.5D-1");
  const GaugeHeader header = readGaugeHeader(scratch.write(bytes));
  CHECK(header.plaquette == 0.25);
  CHECK(largestDifference(readGaugeLinks<double>(header).links, built.links) < 1e-7);
}

TEST_CASE("a LIME file with two fields gives the first, with its own checksum") {
  const Scratch scratch;
  GaugeBuilder first, second;
  second.precision = 64;
  auto records = first.records(false);
  const auto more = second.records(false);
  records.insert(records.end(), more.begin() + 2, more.end());
  records.insert(records.begin(), {"xlf-info", "plaquette = 0.5\n beta = 6"});
  GaugeHeader header = readGaugeHeader(scratch.write(limeFile(records)));
  CHECK(header.plaquette == 0.5);
  CHECK(header.fileText == "plain text");
  CHECK(!readGaugeLinks<float>(header).warning);
  records.erase(records.begin() + 6);
  header = readGaugeHeader(scratch.write(limeFile(records)));
  CHECK(header.precision == 32);
  CHECK(!header.checksum);
}

TEST_CASE("measured values must match those in the header") {
  const Scratch scratch;
  const GaugeHeader header = readGaugeHeader(scratch.write(GaugeBuilder().nersc()));
  CHECK_NOTHROW(verifyGaugeObservables(header, 0.250009, -0.499991));
  CHECK_HAS(ERROR_OF(verifyGaugeObservables(header, 0.25002, -0.5)),
            header.path + ": wrong plaquette: the header says 0.25, but the links give 0.25002");
  CHECK_HAS(ERROR_OF(verifyGaugeObservables(header, 0.25, NAN)), "wrong link trace");
  CHECK_NOTHROW(verifyGaugeObservables(GaugeHeader(), 1, 1));
}

TEST_CASE("the record for Config_info is well formed whatever the file holds") {
  const GaugeBuilder built;
  CHECK_HAS(recordOf(built.milc()),
            "<MILC>\n  <date>Mon Jan  1 &lt;noon&gt;</date>\n  <nrow>3 4 2 5</nrow>\n</MILC>");
  CHECK_HAS(recordOf(built.nersc()), "<elem key=\"ODD KEY\">a=b</elem>");
  auto records = built.records(true);
  CHECK_HAS(recordOf(limeFile(records)), "<run>\n  <beta>6</beta>\n</run>");
  records[3].payload = "a < b";
  CHECK_HAS(recordOf(limeFile(records)), "<ILDG>\n  <record>a &lt; b</record>");
}

TEST_CASE("SZIN and openQCD, whole and in parts") {
  GaugeBuilder built({4, 2, 6, 8});
  const Scratch scratch;
  for (const GaugeFormat format : {GaugeFormat::Szin, GaugeFormat::OpenQcd}) {
    built.precision = format == GaugeFormat::Szin ? 32 : 64;
    for (const std::endian order : {std::endian::big, std::endian::little}) {
      built.order = order;
      checkRoundTrip(built, format);
    }
    const GaugeHeader header = readGaugeHeader(scratch.write(built.file(format)));
    const Links whole = readGaugeLinks<double>(header).links;
    Links parts;
    parts.fill(std::vector<double>(whole[0].size()));
    GaugeDigest digest = readGaugeSites(header, 101, header.sites() - 101, pointersTo(parts, 101));
    digest += readGaugeSites(header, 0, 101, pointersTo(parts, 0));
    CHECK(verifyGaugeDigest(header, digest));
    CHECK(parts == whole);
  }
  for (int version = 1; version < 7; ++version) {
    const GaugeHeader header = readGaugeHeader(scratch.write(built.szin(version)));
    CHECK(largestDifference(readGaugeLinks<double>(header).links, built.links) < 1e-7);
  }
}
