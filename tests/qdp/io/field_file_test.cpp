// SciDAC and NERSC files: round trips, their records, other programs' files and damage.
#include <latjit/gauge/observables.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge_files/load.h>

#include "support.h"

namespace {

using namespace QDP;
using latjit::GaugeField;

const XMLBufferWriter& note() {
  static const XMLBufferWriter xml("<note>5</note>");
  return xml;
}

template <class T>
void save(const std::string& path, const T& x, QDP_filemode_t mode = QDPIO_OPEN) {
  QDPFileWriter file(note(), path, QDPIO_MULTIFILE, QDPIO_SERIAL, mode, "lfn://x");
  write(file, note(), x);
}

template <class T>
T load(const std::string& path, T x = T()) {
  XMLReader xml;
  QDPFileReader file(xml, path, QDPIO_SERIAL);
  read(file, xml, x);
  return x;
}

GaugeField roughLinks() { return startingField(latjit::GaugeStart::Disordered); }

bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "SciDAC records of each kind read back, in either precision") {
  const auto s = drawn<LatticePropagator>();
  const multi1d<LatticeFermionF> psi{drawn<LatticeFermionF>(), drawn<LatticeFermionF>()};
  const multi1d<Complex> z{drawn<Complex>(), drawn<Complex>()};
  BinaryBufferWriter blob;
  blob << "odd";
  QDPFileWriter out(XMLBufferWriter("<file/>"), path, QDPIO_SINGLEFILE, QDPIO_PARALLEL);
  write(out, note(), s);
  write(out, note(), psi);
  write(out, note(), z);
  write(out, note(), blob);
  CHECK(contents() == "absent");
  close(out);
  save(path, siteNumbers() % 2 == 0, QDPIO_APPEND);
  save(path, Integer(-4), QDPIO_APPEND);

  XMLReader xml;
  QDPFileReader in(xml, path, QDPIO_SERIAL);
  CHECK(xml.count("/file") == 1);
  LatticePropagator sCopy;
  multi1d<LatticeFermionD> psiCopy(2);
  multi1d<ComplexF> zCopy(2);
  BinaryBufferReader blobCopy;
  LatticeBoolean mask;
  Integer n;
  read(in, xml, sCopy);
  read(in, xml, psiCopy);
  read(in, xml, zCopy);
  read(in, xml, blobCopy);
  read(in, xml, mask);
  CHECK(!in.eof());
  read(in, xml, n);
  CHECK(in.eof());
  CHECK(xml.text() == "5");
  CHECK(distance(sCopy, s) == 0);
  CHECK(distance(psiCopy[1], psi[1]) == 0);
  CHECK(distance(zCopy[1], ComplexF(z[1])) == 0);
  CHECK(blobCopy.str() == "odd\n");
  CHECK(toInt(sum(where(mask, siteNumbers(), 0))) == 31 * 32);
  CHECK(toInt(n) == -4);
  CHECK_FAILS(read(in, xml, n), "no further");
}

TEST_CASE_FIXTURE(Scratch, "a SciDAC file has QIO's records") {
  save(path, siteNumbers());
  BinaryBufferWriter sites;
  sites << siteNumbers();
  std::string file = contents();
  CHECK(file.starts_with(std::string("\x45\x67\x89\xab\0\1\x80\0", 8)));
  CHECK(holds(file, "<spacetime>4</spacetime><dims>4 2 2 4 </dims><volfmt>0</volfmt>"));
  CHECK(holds(file,
              "<recordtype>0</recordtype><datatype>Lattice</datatype><precision>I</precision>"
              "<colors>1</colors><spins>1</spins><typesize>4</typesize><datacount>1</datacount>"));
  CHECK(holds(file, sites.str()));
  CHECK(!holds(file, "ildg"));

  const GaugeField u = roughLinks();
  save(path, u);
  CHECK(holds(contents(), "<datatype>QDP_D3_ColorMatrix</datatype>"));
  const latjit::LoadedGaugeField loaded = latjit::loadGaugeField(path);
  CHECK(loaded.header.format == latjit::GaugeFormat::Ildg);
  CHECK(loaded.header.checksum.has_value());
  CHECK(loaded.header.metadata.at(0).second == "lfn://x");
  CHECK(distance(loaded.links[3], u[3]) == 0);
}

TEST_CASE_FIXTURE(Scratch, "a SciDAC record can hold a box of sites") {
  QDPFileWriter out(note(), path, QDPIO_SINGLEFILE, QDPIO_SERIAL);
  CHECK_FAILS(write(out, note(), siteNumbers(), {0, 0, 0, 2}, {3, 1, 1, 1}), "the lower first");
  write(out, note(), siteNumbers(), {1, 0, 1, 2}, {2, 1, 1, 2});
  close(out);
  BinaryBufferWriter sites;
  sites << 41 << 42 << 45 << 46;
  CHECK(holds(contents(), sites.str()));
  CHECK(holds(contents(), "<hyperlower>1 0 1 2 </hyperlower><hyperupper>2 1 1 2 </hyperupper>"));
  const LatticeInteger found = load(path, LatticeInteger(Integer(-1)));
  const LatticeBoolean inBox =
      siteNumbers() == 41 || siteNumbers() == 42 || siteNumbers() == 45 || siteNumbers() == 46;
  CHECK(distance(found, where(inBox, siteNumbers(), -1)) == 0);
}

TEST_CASE_FIXTURE(Scratch, "a box of single precision is read into double, and leaves the rest") {
  const auto stored = drawn<LatticeFermionF>();
  const auto before = drawn<LatticeFermionD>();
  QDPFileWriter out(note(), path, QDPIO_SINGLEFILE, QDPIO_SERIAL);
  write(out, note(), stored, {0, 0, 0, 1}, {3, 1, 1, 2});
  close(out);
  const LatticeInteger t = Layout::latticeCoordinate(3);
  CHECK(distance(load(path, before), where(t == 1 || t == 2, LatticeFermionD(stored), before)) ==
        0);
}

TEST_CASE_FIXTURE(Scratch, "a SciDAC record of another type, lattice or checksum is refused") {
  save(path, drawn<LatticePropagator>());
  CHECK_FAILS(load(path, multi1d<LatticeFermion>(12)), "of 12 x 192 bytes");
  CHECK_FAILS(load<Propagator>(path), "found a field");
  const std::string whole = contents();
  std::string damaged = whole;
  damaged[whole.size() / 2] ^= 1;
  replace(damaged);
  CHECK_FAILS(load<LatticePropagator>(path), "checksum");
  replace(whole.substr(0, whole.size() / 2));
  CHECK_FAILS(load<LatticePropagator>(path), "truncated");
  CHECK_FAILS(save(path, Real(1), QDPIO_APPEND), "truncated");
  replace("<a/>");
  CHECK_FAILS(load<Real>(path), "LIME");
  save(path, siteNumbers());
  CHECK_FAILS(load<LatticeRealF>(path), "precision");
  useLattice({4, 4, 2, 2});
  CHECK_FAILS(load<LatticeInteger>(path), "lattice differs");
  CHECK_FAILS(save(path, Real(1), QDPIO_APPEND), "lattice differs");
}

TEST_CASE_FIXTURE(Scratch, "a writer that appends keeps what another has appended") {
  save(path, Integer(1));
  QDPFileWriter slow(XMLBufferWriter("<file/>"), path, QDPIO_SINGLEFILE, QDPIO_SERIAL,
                     QDPIO_APPEND);
  save(path, Integer(2), QDPIO_APPEND);
  const std::string both = contents();
  CHECK_FAILS(close(slow), "another writer");
  CHECK(contents() == both);
}

TEST_CASE_FIXTURE(Scratch, "NERSC archives read back") {
  GaugeField u = roughLinks();
  GaugeField copy;
  writeArchiv(u, path);
  XMLReader xml;
  readArchiv(xml, copy, path);
  CHECK(holds(contents(), "\nDATATYPE = 4D_SU3_GAUGE\n"));
  CHECK(distance(copy[2], u[2]) < 1e-5);
  ArchivGauge_t header;
  read(xml, "/NERSC", header);
  CHECK(toDouble(header.w_plaq) == doctest::Approx(plaquettes(u).mean));

  u[1] *= 2;
  CHECK_FAILS(writeArchiv(header, u, path), "mat_size to 18");
  header.mat_size = 18;
  header.float_size = 8;
  header.boundary[3] = -1;
  header.creator = "a = b";
  writeArchiv(header, u, path);
  ArchivGauge_t found;
  readArchiv(found, copy, path);
  CHECK(distance(copy[1], u[1]) == 0);
  CHECK(found.checksum == header.checksum);
  CHECK(found.boundary[3] == -1);
  CHECK(found.creator == "a = b");
  header.creator = "a\nEND_HEADER";
  CHECK_FAILS(writeArchiv(header, u, path), "line break");
}

TEST_CASE("other programs' gauge files have their published plaquettes") {
  const std::string folder = LATJIT_SHARED_DIR "/gauge/";
  if (!std::filesystem::exists(folder)) {
    MESSAGE("skipped: the sample files are absent");
    return;
  }
  const auto check = [&](const std::string& name, int time, double plaquette) {
    CAPTURE(name);
    useLattice({4, 4, 4, time});
    GaugeField u(Nd);
    name.ends_with(".nersc") ? readArchiv(u, folder + name) : void(u = load(folder + name, u));
    CHECK(plaquettes(u).mean == doctest::Approx(plaquette).epsilon(1e-11));
  };
  check("chroma_4x4x4x8.scidac", 8, 0.9022631249073);
  check("milc_4x4x4x8.scidac", 8, 0.5690557243690);
  check("foreign_4x4x4x8.ildg", 8, 0.5690557243690);
  check("qdpxx_4x4x4x4.ildg", 4, 0.0382422894096);
  check("tmlqcd_4x4x4x4.ildg", 4, 0.6280650517636);
  check("qdpxx_4x4x4x8.nersc", 8, 0.9947649488145);
  check("cps_4x4x4x8.nersc", 8, 0.5985455590826);
}
