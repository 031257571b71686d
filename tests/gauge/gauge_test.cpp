#include <latjit/gauge/observables.h>
#include <latjit/gauge/su3.h>

#include <numbers>

#include "tests/gauge/fixtures.h"

using namespace latjit;
using namespace latjit::test;

TEST_CASE("generated fields have Chroma's plaquette and link") {
  onEachBackend({4, 4, 4, 8}, [] {
    const auto check = [](GaugeStart start, double plaquette, double link) {
      RNG::setrn(11);
      const GaugeField u = startingField(start);
      CHECK(std::abs(plaquettes(u).mean - plaquette) < 1e-14);
      CHECK(std::abs(linkTrace(u) - link) < 1e-14);
    };
    check(GaugeStart::Unit, 1, 1);
    check(GaugeStart::WeakField, 0.994764948925992, 0.379317698946318);
    check(GaugeStart::Disordered, -0.00355243237663191, 0.114362166133513);
  });
}

TEST_CASE("reunitarising gives SU(3), and refuses a singular matrix") {
  onEachBackend({4, 4, 4, 8}, [] {
    auto u = noise<LatticeColorMatrix>();
    reunitarise(u);
    CHECK(toDouble(norm2(u * adj(u) - 1) + norm2(colorContract(u, u, u) - 6)) < 1e-24);
    LatticeColorMatrix singular;
    CHECK_THROWS_AS(reunitarise(singular), Error);
  });
}

TEST_CASE("a constant abelian field has known loops in any gauge") {
  onEachBackend({4, 4, 4, 8}, [] {
    constexpr double kFlux = 2 * std::numbers::pi / 8;
    GaugeField u = startingField(GaugeStart::Unit);
    const auto angle = Real(kFlux) * Layout::latticeCoordinate(3);
    u[1] = cmplx(cos(angle), sin(angle));
    u[2] = cmplx(Real(std::cos(0.1)), Real(std::sin(0.1)));
    u = Rotation()(u);

    const GaugeObservables found = gaugeObservables(u);
    CHECK(std::abs(found.plaquettes.planes[4] - std::cos(kFlux)) < 1e-14);
    CHECK(std::abs(found.plaquettes.temporal - (2 + std::cos(kFlux)) / 3) < 1e-14);
    CHECK(std::abs(found.plaquettes.spatial - 1) < 1e-14);
    CHECK(std::abs(found.polyakovLoops[1]) < 1e-14);
    CHECK(std::abs(found.polyakovLoops[2] - std::polar(1.0, 0.4)) < 1e-14);
    CHECK(toDouble(norm2(fieldStrength(u, 1, 3) + timesI(Real(std::sin(kFlux))))) < 1e-24);
  });
}
