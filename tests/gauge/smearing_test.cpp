#include <latjit/gauge/flow.h>
#include <latjit/gauge/smearing.h>
#include <latjit/gauge/stout.h>

#include <functional>
#include <limits>

#include "fields.h"

namespace latjit::test {
namespace {

TEST_CASE("the exponential has the right eigenvalues: small, large, equal and zero") {
  onEachBackend(kGlueExtents, [] {
    const Rotation rotation;
    const auto rotated = [&](const LatticeColorMatrix& m) -> LatticeColorMatrix {
      return rotation.g * m * adj(rotation.g);
    };
    const auto check = [&](const LatticeReal& a, const LatticeReal& b, double tolerance) {
      LatticeColorMatrix x;
      pokeColor(x, timesI(cmplx(a, 0)), 0, 0);
      pokeColor(x, timesI(cmplx(b, 0)), 1, 1);
      pokeColor(x, timesI(cmplx(-a - b, 0)), 2, 2);
      const LatticeColorMatrix difference = exponential(rotated(x)) - rotated(phases(a, b));
      CHECK(std::sqrt(toDouble(globalMax(localNorm2(difference)))) < tolerance);
    };
    for (const double size : {0.0, 1e-200, 1e-9, 1e-6, 1e-4, 0.1, 1.0, 30.0}) {
      INFO("size ", size);
      const LatticeReal a = size * noise<LatticeReal>();
      const double tolerance = 1e-14 * (1 + size + size * size);
      check(a, size * noise<LatticeReal>(), tolerance);
      for (const double ratio : {1.0, 1 + 1e-8, -1.0}) check(a, ratio * a, tolerance);
    }
  });
}

TEST_CASE("smearing is covariant, stays in SU(3), smooths, and keeps a free field") {
  using Smearing = std::function<GaugeField(const GaugeField&)>;
  const std::vector<Smearing> kinds{
      [](const GaugeField& u) { return stoutSmear(u, {.steps = 2}); },
      [](const GaugeField& u) { return apeSmear(u, {.projection = {0, 200}}); },
      [](const GaugeField& u) { return hypSmear(u, {.projection = {0, 200}}); },
      [](const GaugeField& u) { return wilsonFlow(u, {0.1, 2}).links; }};
  onEachBackend(kGlueExtents, [&] {
    const GaugeField u = startingField(GaugeStart::WeakField);
    const Rotation rotation;
    const GaugeField pureGauge = rotation(startingField(GaugeStart::Unit));
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      INFO("kind ", kind);
      const Smearing& smear = kinds[kind];
      const GaugeField smeared = smear(u);
      // A projection that stops on a trace settles to about the root of the rounding error.
      const bool projects = kind == 1 || kind == 2;
      CHECK(linkDistance(smear(rotation(u)), rotation(smeared)) < (projects ? 1e-7 : 1e-14));
      CHECK(groupDefect(smeared) < 1e-14);
      CHECK(plaquettes(smeared).mean > plaquettes(u).mean);
      CHECK(linkDistance(smear(pureGauge), pureGauge) < 1e-14);
    }
  });
}

TEST_CASE("a direction that is left out is neither changed nor used") {
  onEachBackend(kGlueExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    GaugeField other = u;
    other[1] = 1;
    const Directions directions = directionsOtherThan(1);
    const auto check = [&](const auto& smear) {
      GaugeField smeared = smear(u);
      CHECK(distance(smeared[1], u[1]) == 0);
      CHECK(distance(smeared[0], u[0]) > 0.01);
      smeared[1] = 1;
      CHECK(linkDistance(smear(other), smeared) == 0);
    };
    check([&](const GaugeField& v) { return apeSmear(v, {.directions = directions}); });
    check([&](const GaugeField& v) { return hypSmear(v, {.directions = directions}); });
    check([&](const GaugeField& v) { return stoutSmear(v, {.directions = directions}); });
  });
}

TEST_CASE("the flow is of third order, and a short one is a stout step") {
  onEachBackend(kGlueExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto flowed = [&](int steps) { return wilsonFlow(u, {0.1, steps}).links; };
    const GaugeField middle = flowed(8);
    CHECK(linkDistance(flowed(4), middle) / linkDistance(middle, flowed(16)) ==
          doctest::Approx(8).epsilon(0.05));
    CHECK(linkDistance(wilsonFlow(u, {1e-6, 1}).links, stoutSmear(u, {1e-6})) < 1e-11);
  });
}

TEST_CASE("smearing refuses bad parameters and links") {
  onEachBackend(kGlueExtents, [] {
    GaugeField u = startingField(GaugeStart::Unit);
    CHECK_THROWS_AS(stoutSmear(u, {.steps = -1}), Error);
    CHECK_THROWS_AS(stoutSmear(GaugeField(3), {}), Error);
    CHECK_THROWS_AS(hypSmear(u, {.directions = {true, true, false, false}}), Error);
    CHECK_THROWS_AS(wilsonFlow(u, {.steps = 0}), Error);
    u[2] = std::numeric_limits<double>::quiet_NaN();
    CHECK_THROWS_AS(apeSmear(u, {}), Error);
    CHECK_THROWS_AS(wilsonFlow(u, {}), Error);
  });
}

}  // namespace
}  // namespace latjit::test
