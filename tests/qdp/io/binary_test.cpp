// Plain binary and text data: exact bytes, round trips and errors.
#include <complex>

#include "support.h"

namespace {

using namespace QDP;
using namespace std::string_literals;

template <class T>
std::string bytes(const T& value) {
  BinaryBufferWriter out;
  write(out, value);
  return out.str();
}

template <class T>
T storedValue(const std::string& stored) {
  BinaryBufferReader in(stored);
  T value{};
  read(in, value);
  return value;
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "binary values are big-endian, with no padding") {
  CHECK(bytes(258) == "\0\0\1\2"s);
  CHECK(bytes(258L) == "\0\0\0\0\0\0\1\2"s);
  CHECK(bytes(true) == "\1");
  CHECK(bytes(Real(1)) == "\x3f\xf0\0\0\0\0\0\0"s);
  CHECK(bytes(std::complex(1.0F, -2.0F)) == "\x3f\x80\0\0\xc0\0\0\0"s);
  CHECK(bytes("ab") == "ab\n");
  CHECK(bytes(multi1d<short>{1, 2}) == "\0\0\0\2\0\1\0\2"s);
  CHECK(bytes(Seed(4098)) == bytes(2) + bytes(1) + bytes(0) + bytes(0));
  multi2d<char> table(2, 3);
  for (int i = 0; i < 6; ++i) table(i / 3, i % 3) = "abcdef"[i];
  CHECK(bytes(table) == bytes(2) + bytes(3) + "adbecf");
  CHECK(storedValue<multi2d<char>>(bytes(table))(1, 0) == 'd');
  multi3d<char> cube(2, 1, 2);
  for (int i = 0; i < 4; ++i) cube(i / 2, 0, i % 2) = "abcd"[i];
  CHECK(bytes(cube) == bytes(2) + bytes(1) + bytes(2) + "acbd");
  CHECK(storedValue<multi3d<char>>(bytes(cube))(1, 0, 0) == 'c');
  short little = 0;
  BinaryBufferReader("\2\1").readArrayLittleEndian(reinterpret_cast<char*>(&little), 2, 1);
  CHECK(little == 258);
  std::string sites;
  for (int site = 0; site < 64; ++site) sites += bytes(site);
  CHECK(bytes(siteNumbers()) == sites);
  CHECK(bytes(storedValue<LatticeInteger>(sites)) == sites);
  CHECK(bytes(siteNumbers() == 1) == "\0\1"s + std::string(62, '\0'));
}

TEST_CASE("the checksum is the CRC-32 of the bytes") {
  BinaryBufferReaderWriter bin;
  bin.writeArray("123456789", 1, 9);
  CHECK(bin.getChecksum() == 0xcbf43926);
  bin.seek(1);
  bin << 'x';
  bin.rewind();
  char text[3];
  bin.readArray(text, 1, 3);
  CHECK(std::string(text, 3) == "1x3");
  CHECK(bin.str().size() == 9);
}

TEST_CASE_FIXTURE(Scratch, "a binary file reads back") {
  const multi1d<LatticeFermion> psi{drawn<LatticeFermion>(), drawn<LatticeFermion>()};
  const std::map<int, std::vector<bool>> map{{3, {true, false}}};
  const std::vector<int> large(300000, 7);
  BinaryFileWriter out(path);
  out << psi << map << large << "line";
  writeDesc(out, "a\nb");
  write(out, psi[0], {3, 1, 0, 2});
  write(out, multi1d<int>{4, 5, 6}, 2);
  CHECK(contents() == "absent");
  out.close();

  BinaryFileReader in(path);
  multi1d<LatticeFermion> chi;
  std::map<int, std::vector<bool>> mapCopy;
  std::vector<int> largeCopy;
  in >> chi >> mapCopy >> largeCopy;
  CHECK(distance(chi[1], psi[1]) == 0);
  CHECK(mapCopy == map);
  CHECK(largeCopy == large);
  std::string text;
  read(in, text, 5);
  CHECK(text == "line");
  readDesc(in, text);
  CHECK(text == "a\nb");
  read(in, chi[1], {0, 0, 0, 0});
  CHECK(distance(peekSite(chi[1], {0, 0, 0, 0}), peekSite(psi[0], {3, 1, 0, 2})) == 0);
  multi1d<int> pair(2);
  read(in, pair, 2);
  CHECK(pair[1] == 5);
  CHECK(in.getChecksum() == out.getChecksum());
  CHECK_FAILS(in >> pair[0], "truncated");
}

TEST_CASE("damaged binary data is refused") {
  CHECK_FAILS(storedValue<multi1d<int>>(bytes(1 << 30)), "expected a length");
  CHECK_FAILS(storedValue<multi2d<int>>(bytes(1 << 30) + bytes(-1)), "expected a length");
  CHECK_FAILS(BinaryBufferReader("ab").seek(3), "cannot seek");
  CHECK_FAILS(BinaryFileReader("/no/such/file"), "/no/such/file");
  CHECK_FAILS(BinaryFileWriter().write(1), "not open");
  std::string text;
  CHECK_FAILS(BinaryBufferReader("abcd\n").read(text, 4), "newline");
}

TEST_CASE_FIXTURE(Scratch, "text files hold words") {
  TextFileWriter out(path);
  // NOLINTNEXTLINE(performance-avoid-endl): programs write it
  out << "m " << Real(1) / 3 << ' ' << -2 << std::endl << cmplx(Real(1), Real(0.5)) << " 2.5\n";
  out.close();
  CHECK(contents() == "m 0.333333333333333 -2\n( 1 , 0.5 ) 2.5\n");
  TextFileReader in(path);
  std::string name;
  Real mass;
  int n = 0;
  Complex z;
  in >> name >> mass >> n >> z;
  CHECK(name == "m");
  CHECK(toDouble(mass) == 0.333333333333333);
  CHECK(toDouble(imag(z)) == 0.5);
  CHECK_FAILS(in >> n, ":2: expected an integer");
  CHECK(n == -2);
  CHECK(in.atEnd());
  CHECK_FAILS(in >> name, "found the end");
  TextBufferReader("\xef\xbb\xbf 1.0D-1\r\n").read(mass);
  CHECK(toDouble(mass) == 0.1);
}
