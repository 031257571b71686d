#include <latjit/gauge/topology.h>
#include <latjit/gauge/wilson_loops.h>

#include "fields.h"

namespace latjit::test {
namespace {

doctest::Approx closeTo(double value) { return doctest::Approx(value).epsilon(1e-12); }

/// Re tr W / 3 of a loop that holds this flux.
double loopOfFlux(double flux) { return (1 + 2 * std::cos(flux)) / 3; }

TEST_CASE("planar Wilson loops measure the flux through them") {
  onEachBackend(kGlueExtents, [] {
    const GaugeField u = Rotation()(UniformFlux::links());
    const auto check = [](const LoopTable& table, double angle) {
      REQUIRE(table.size() == 4);
      for (int r = 0; r < 4; ++r) {
        REQUIRE(table[r].size() == 4);
        for (int t = 0; t < 4; ++t) {
          CHECK(table[r][t] == closeTo((2 + loopOfFlux((r + 1) * (t + 1) * angle)) / 3));
        }
      }
    };
    check(spatialWilsonLoops(u), UniformFlux::angle(0, 1));
    check(temporalWilsonLoops(u), UniformFlux::angle(2, 3));
  });
}

TEST_CASE("off-axis Wilson loops measure the flux through their shadow") {
  onEachBackend(kGlueExtents, [] {
    GaugeField u = UniformFlux::links();
    u[0] = u[1] = 1;
    const LoopTable table = offAxisWilsonLoops(Rotation()(u));
    REQUIRE(table.size() == 10);
    for (int t = 0; t < 4; ++t) {
      const auto loop = [&](int z) { return loopOfFlux(z * (t + 1) * UniformFlux::angle(2, 3)); };
      for (int r = 0; r < 4; ++r) {
        CHECK(table[r][t] == closeTo((1 + 2 * loop(r + 1)) / 3));
        CHECK(table[6 + r][t] == closeTo(loop(r + 1)));
        if (r < 2) CHECK(table[4 + r][t] == closeTo((1 + loop(r + 1) + loop(2 * r + 2)) / 3));
      }
    }
  });
}

TEST_CASE("space is the largest group of equally long directions") {
  CHECK(spaceDirections({4, 4, 4, 4}, {}) == std::vector{0, 1, 2});
  CHECK(spaceDirections({4, 6, 6, 6}, {}) == std::vector{1, 2});
  CHECK(spaceDirections({4, 6, 8, 6}, {}) == std::vector{0});
  CHECK(spaceDirections({4, 4, 4, 4}, {0, 2}) == std::vector{1, 3});
  CHECK_THROWS_AS(spaceDirections({4, 4, 4, 4}, {4, 3}), Error);
}

TEST_CASE("a constant field has the charge 2, which the improved clover finds more closely") {
  onEachBackend(kGlueExtents, [] {
    const GaugeField u = Rotation()(UniformFlux::links());
    const double a = UniformFlux::angle(0, 1);
    const double b = UniformFlux::angle(2, 3);
    const CloverObservables clover = cloverObservables(u);
    CHECK(clover.planes[0] == closeTo(2 * std::sin(a) * std::sin(a)));
    CHECK(clover.energy == closeTo(clover.planes[0] + 2 * std::sin(b) * std::sin(b)));
    CHECK(clover.charge == closeTo(2 * std::sin(a) * std::sin(b) / (a * b)));

    for (const double k5 : {0.0, 0.05}) {
      const auto field = [&](double x) {
        return (19.0 / 9 - 55 * k5) * std::sin(x) + (1.0 / 36 - 16 * k5) * std::sin(4 * x) +
               (64 * k5 - 32.0 / 45) * std::sin(2 * x) + (1.0 / 15 - 6 * k5) * std::sin(3 * x) +
               k5 * std::sin(9 * x);
      };
      CHECK(improvedTopologicalCharge(u, k5) == closeTo(2 * field(a) * field(b) / (a * b)));
    }
    CHECK(std::abs(improvedTopologicalCharge(u) - 2) < std::abs(clover.charge - 2) / 2);
  });
}

}  // namespace
}  // namespace latjit::test
