// qdp.h as the package QDPXX gives it, here with single base precision.
#include <qdp_allocator.h>
#include <qdp_datalayout.h>
#include <qdp_init.h>
#include <qdp_layout.h>
#include <qdp_precision.h>
#include <qdp_subset.h>
#include <qdp_types.h>
#include <qio.h>

#include "tests/qdp/io/support.h"

using namespace QDP;

static_assert(ARCH_PARSCALAR && std::is_same_v<REAL, float>);
static_assert(std::is_same_v<LatticeFermion, LatticeFermionF3>);
static_assert(std::is_same_v<SubLatticeColorVector, SubLatticeColorVectorF>);
static_assert(std::is_same_v<decltype(norm2(LatticeFermion())), Double>);
static_assert(std::is_same_v<decltype(Real(1) * 0.5), RealF>);

TEST_CASE("a string of markup is pasted, and any other stays text") {
  XMLBufferWriter xml;
  push(xml, "root");
  xml << std::string("\n<Source><t>3</t></Source>\n");
  write(xml, "group", std::string("<a>1</a><b>2</b>"));
  write(xml, "note", std::string("m < 1 & n > 2"));
  CHECK_THROWS_AS(xml << std::string("<a></b>"), latjit::Error);
  pop(xml);
  XMLReader reader(xml);
  CHECK(reader.count("/root/Source/t") + reader.count("/root/group/*") == 3);
  std::string note;
  read(reader, "/root/note", note);
  CHECK(note == "m < 1 & n > 2");
}

TEST_CASE_FIXTURE(Scratch, "links of the base precision pass through a NERSC archive") {
  multi1d<LatticeColorMatrix> u(Nd), copy;
  for (LatticeColorMatrix& link : u) gaussian(link);
  ArchivGauge_t header;
  header.mat_size = 18;
  writeArchiv(header, u, path);
  QMP_barrier();
  readArchiv(copy, path);
  CHECK(distance(copy[3], u[3]) == 0);
}
