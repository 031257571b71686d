// Domain-wall quarks in the checks of every action.
#include <latjit/fermion/domain_wall.h>

#include "tests/hmc/actions/any_action.h"

namespace latjit::test {
namespace {

TEST_CASE("Zolotarev quarks on an odd number of layers are sound") {
  checkAction(domainWallFermions({.mass = 0.4,
                                  .height = 1.2,
                                  .coefficients = zolotarevCoefficients(3, 1.2, 0.2, 0.5, 3),
                                  .boundary = {{1, 1, 1, -1}, {0.3, 0, 0, 0}}}),
              kEveryForm);
}

TEST_CASE("anisotropic Shamir quarks are sound") {
  if (skipsSlowPart()) return;
  checkAction(domainWallFermions({0.4, 1.2, moebiusCoefficients(4), {3, 2.0, 1.5}}));
}

TEST_CASE("Moebius quarks with open ends are sound") {
  if (skipsSlowPart()) return;
  checkAction(domainWallFermions({.mass = 0.4,
                                  .height = 1.2,
                                  .coefficients = moebiusCoefficients(3, 1.5, 0.5),
                                  .boundary = {.ends = openBoundary()}}));
}

}  // namespace
}  // namespace latjit::test
