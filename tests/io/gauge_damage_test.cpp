// Each way in which a gauge file can be unusable has its own message, which names the file.
#include <sys/stat.h>

#include <cmath>

#include "gauge_builder.h"
#include "support.h"

using namespace latjit;
using namespace latjit::test;
using namespace std::string_literals;

namespace {

std::string refusal(const std::string& bytes, const std::optional<GaugeDims>& lattice = {}) {
  const Scratch scratch;
  const std::string path = scratch.write(bytes);
  std::string message = ERROR_OF(readGaugeLinks<double>(readGaugeHeader(path, lattice)));
  CHECK_HAS(message, path + ": ");
  return message;
}

/// The refusal of an ILDG file after one change to one of its records.
std::string limeRefusal(int record, const std::string& from, const std::string& to) {
  auto records = GaugeBuilder().records(true);
  records[record].payload = replaced(records[record].payload, from, to);
  return refusal(limeFile(records));
}

}  // namespace

TEST_CASE("things that are not gauge files") {
  const Scratch scratch;
  CHECK_HAS(ERROR_OF(readGaugeHeader(scratch.path("absent"))), "absent: there is no such file");
  CHECK_HAS(ERROR_OF(readGaugeHeader(scratch.path(""))), "directory");
  REQUIRE(mkfifo(scratch.path("fifo").c_str(), 0600) == 0);
  CHECK_HAS(ERROR_OF(readGaugeHeader(scratch.path("fifo"))), "pipe");
  CHECK_HAS(refusal(""), "empty");
  CHECK_HAS(refusal("x"), "unknown format");
  CHECK_HAS(refusal("<?xml version='1.0'?><chroma/>"), "unknown format");
  CHECK_HAS(refusal(std::string(1000, '\0')), "unknown format");
  CHECK_HAS(limeRefusal(2, "72</typesize><datacount>4", "96</typesize><datacount>3"),
            "not a gauge configuration");
}

TEST_CASE("formats that are recognised but not supported") {
  const GaugeBuilder built;
  const std::string big1 = "\0\0\0\1"s;
  CHECK_HAS(refusal(GaugeBuilder({2, 2, 2, 2}).szin().replace(44, 4, big1)), "Nc = 1");
  CHECK_HAS(refusal("\x1f\x8b\x08"), "compressed with gzip");
  CHECK_HAS(refusal(built.milc().replace(0, 4, "\0\0\xe7\xda"s)), "older than version 5");
  CHECK_HAS(refusal(built.milc().replace(84, 4, big1)), "its own site order");
  CHECK_HAS(refusal(replaced(built.nersc(), "SU3", "SU2")), "DATATYPE '4D_SU2_GAUGE_3x3'");
  CHECK_HAS(refusal(replaced(built.nersc(), "IEEE32BIG", "TIDSP32")), "FLOATING_POINT 'TIDSP32'");
  CHECK_HAS(limeRefusal(0, "<volfmt>0", "<volfmt>2"), "one part of a SciDAC file set");
  CHECK_HAS(limeRefusal(4, "su3gauge", "u1phase"), "not supported");
}

TEST_CASE("truncation, flipped bits and the wrong lattice") {
  const GaugeBuilder built;
  for (const GaugeFormat format : kChecksummedFormats) {
    INFO(std::string(formatName(format)));
    std::string bytes = built.file(format);
    for (const std::size_t size : {std::size_t{20}, bytes.size() / 2, bytes.size() - 9}) {
      CHECK_HAS(refusal(bytes.substr(0, size)), "truncated");
    }
    CHECK_HAS(refusal(bytes, {{4, 3, 2, 5}}), "4x3x2x5 was asked for, but the file holds 3x4x2x5");
    bytes[bytes.size() / 2] ^= 1;
    CHECK_HAS(refusal(bytes), "wrong checksum");
  }
  CHECK_HAS(refusal(built.milc() + "x"), "too long");
  CHECK_HAS(refusal(replaced(built.nersc(), "_3x3", "")), "too long");
}

TEST_CASE("a missing checksum is only a warning") {
  const Scratch scratch;
  const GaugeBuilder built;
  auto records = built.records(true);
  records.pop_back();
  for (const auto& bytes : {limeFile(records), replaced(built.nersc(), "CHECKSUM", "OTHER")}) {
    const GaugeHeader header = readGaugeHeader(scratch.write(bytes));
    CHECK(checksumText(header).empty());
    CHECK_HAS(readGaugeLinks<double>(header).warning.value_or(""),
              header.path + ": the file has no checksum");
  }
}

TEST_CASE("a bare LIME file needs the lattice that it was written on") {
  GaugeBuilder built({2, 2, 2, 4});
  CHECK_HAS(refusal(built.file(GaugeFormat::BareLime)), "give the lattice size");
  CHECK_HAS(refusal(built.file(GaugeFormat::BareLime), {{2, 2, 2, 3}}), "lattice differs");
  // These two have the right size in the other precision.
  CHECK_HAS(refusal(built.file(GaugeFormat::BareLime), {{2, 2, 2, 2}}), "lattice differs");
  built.precision = 64;
  CHECK_HAS(refusal(built.file(GaugeFormat::BareLime), {{2, 2, 2, 8}}), "lattice differs");
}

TEST_CASE("absurd and contradictory headers") {
  GaugeBuilder built;
  CHECK_HAS(refusal(replaced(built.nersc(), "DIMENSION_3", "X")), "a number for DIMENSION_3");
  CHECK_HAS(refusal(replaced(built.nersc(), "= 0.25", "= nan")), "a number for PLAQUETTE");
  CHECK_HAS(refusal(replaced(built.nersc(), "ODD KEY", "DIMENSION_1")), "one DIMENSION_1");
  CHECK_HAS(refusal("BEGIN_HEADER\n" + std::string(100000, 'x')), "END_HEADER in the first");
  CHECK_HAS(limeRefusal(0, "3 4 2 5", "4 3 2 5"), "expected one lattice");
  CHECK_HAS(limeRefusal(0, "3 4 2 5", "3 4 2"), "four extents");
  CHECK_HAS(limeRefusal(4, ">32<", ">64<"), "expected one precision");
  CHECK_HAS(limeRefusal(5, "", "12345678"), "34560 bytes of 32-bit links");
  CHECK_HAS(limeRefusal(6, "<suma>", "<suma>z"), "a number for <suma>");
  CHECK_HAS(refusal(built.file(GaugeFormat::Ildg).replace(8, 8, 8, '\xff')), "truncated");
  CHECK_HAS(refusal(limeFile(std::vector<LimeRecord>(10001))), "at most 10000 LIME records");
  for (const GaugeDims dims :
       {GaugeDims{65536, 65536, 65536, 65536}, {-3, -4, 2, 5}, {0, 4, 2, 5}}) {
    built.dims = dims;
    for (const GaugeFormat format : kChecksummedFormats) {
      CHECK_HAS(refusal(built.file(format)), "absurd");
    }
  }
  built.dims = {512, 512, 512, 512};
  CHECK_HAS(refusal(built.milc()), "truncated");
}

TEST_CASE("links that do not fit in memory") {
  GaugeHeader header;
  header.path = "big.lat";
  header.dims = {1024, 1024, 1024, 1024};
  CHECK_HAS(ERROR_OF(readGaugeLinks<double>(header)), "big.lat: not enough memory");
}

TEST_CASE("links that are not finite, under a correct checksum") {
  GaugeBuilder built;
  for (const double bad : {double{NAN}, double{-INFINITY}}) {
    built.links[2][18 * (1 + 3 * (2 + 4 * (1 + 2 * 4))) + 17] = bad;
    for (const GaugeFormat format : kChecksummedFormats) {
      CHECK_HAS(refusal(built.file(format)), "site (1, 2, 1, 4) in direction 2 is not finite");
    }
  }
}

TEST_CASE("damaged SZIN and openQCD files") {
  for (const GaugeFormat format : {GaugeFormat::Szin, GaugeFormat::OpenQcd}) {
    GaugeBuilder built({2, 4, 2, 2});
    const std::string sound = built.file(format);
    const std::size_t extentAt = format == GaugeFormat::Szin ? 136 : 4;
    CHECK_HAS(refusal(sound.substr(0, sound.size() - 9)), "truncated");
    CHECK_HAS(refusal(sound + "x"), "too long");
    CHECK_HAS(refusal(sound, {{4, 2, 2, 2}}), "lattice differs");
    CHECK_HAS(refusal(std::string(sound).replace(extentAt, 4, "\x7f\0\0\0"s)), "absurd");
    CHECK_HAS(refusal(std::string(sound).replace(extentAt, 4, "\0\0\0\3"s)), "even");
    built.links[1][18 * (1 + 2 * 3) + 5] = NAN;
    CHECK_HAS(refusal(built.file(format)), "site (1, 3, 0, 0) in direction 1 is not finite");
  }
}

TEST_CASE("openQCD files whose boundary is not periodic") {
  GaugeBuilder open({2, 4, 2, 4}), fixed = open;
  constexpr int kSlice = 2 * 4 * 2;
  std::fill(open.links[3].end() - 18 * kSlice, open.links[3].end(), 0);
  const Scratch scratch;
  for (const GaugeFormat format : {GaugeFormat::OpenQcd, GaugeFormat::Ildg, GaugeFormat::Szin}) {
    CHECK(readGaugeHeader(scratch.write(open.file(format))).openDirection == 3);
    CHECK_FALSE(readGaugeHeader(scratch.write(fixed.file(format))).openDirection);
  }

  const auto setToUnit = [&](int sites) {
    for (int mu = 0; mu < 3; ++mu)
      for (int i = 0; i < 18 * sites; ++i) fixed.links[mu][i] = i % 18 % 8 == 0 ? 1 : 0;
  };
  setToUnit(kSlice);
  CHECK_HAS(refusal(fixed.openQcd()), "Schroedinger functional");
  setToUnit(4 * kSlice);
  CHECK(readGaugeLinks<double>(readGaugeHeader(scratch.write(fixed.openQcd()))).links ==
        fixed.links);
}

TEST_CASE("Grid's checkpoints state their lattice in a record of their own") {
  const GaugeBuilder built;
  std::vector<LimeRecord> records = built.records(false);
  records.erase(records.begin());
  records[0] = {
      "grid-format",
      "<FieldMetaData><nd>4</nd><dimension>\n <elem>3</elem>\n <elem>4</elem><elem>2</elem>"
      "<elem>5</elem></dimension><boundary><elem>PERIODIC</elem></boundary></FieldMetaData>"};
  const Scratch scratch;
  CHECK(readGaugeHeader(scratch.write(limeFile(records))).dims == built.dims);
  CHECK_HAS(refusal(limeFile(records), {{5, 4, 2, 3}}), "lattice differs");
  records[0].payload = replaced(records[0].payload, "<elem>2</elem>", "");
  CHECK_HAS(refusal(limeFile(records)), "four extents in grid-format");
}
