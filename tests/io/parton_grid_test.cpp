// The entries of LHAPDF's files are YAML, and faults in them are named with their line.
#include <latjit/io/parton_grid.h>

#include "support.h"

using namespace latjit;
using namespace latjit::test;

namespace {

PartonGrid gridWithInfo(const std::string& info) {
  const Scratch scratch;
  scratch.write("Format: lhagrid1\n---\n1e-6 1\n2 5\n21\n1\n2\n1\n2\n---\n", "toy_0000.dat");
  return readPartonGrid({scratch.write(info, "toy.info")});
}

}  // namespace

TEST_CASE("an .info file is read as YAML") {
  const PartonGrid grid = gridWithInfo(
      "SetDesc: \"set #2\"\rNote: |\r  AlphaS_Type: ode\rScales: &knots [2, 5.0D0]  # GeV\r"
      "AlphaS_Type:\t'ipol'\rAlphaS_Qs: *knots\rAlphaS_Vals:\r  - 0.3\r  - 0.2\r");
  CHECK(grid.couplingScales == std::vector{2.0, 5.0});
  CHECK(grid.couplings == std::vector{0.3, 0.2});
}

TEST_CASE("faults in an .info file") {
  const std::string start = "# a set\n---\nAlphaS_Type: ipol\n\n";
  CHECK_HAS(ERROR_OF(gridWithInfo(start + "AlphaS_Qs: [2, [5]]\n")), "toy.info:5: AlphaS_Qs is");
  CHECK_HAS(ERROR_OF(gridWithInfo(start + "MZ: a: b\n")), "toy.info:5: expected YAML");
  CHECK_HAS(ERROR_OF(gridWithInfo("\nno entries\n")), "toy.info:2: expected YAML");
  CHECK_HAS(ERROR_OF(gridWithInfo("MZ: " + std::string(100000, '['))), "expected YAML");
  CHECK_HAS(ERROR_OF(gridWithInfo("MZ: " + std::string(2 << 20, '1'))), "1 MiB");
}
