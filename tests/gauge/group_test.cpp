// The group SU(N), and links of any number of colours.
#include <latjit/gauge/smearing.h>
#include <latjit/tape.h>

#include <tuple>

#include "tests/gauge/groups.h"

namespace latjit::test {
namespace {

TEST_CASE("links convert between their typed and untyped forms, and stay values") {
  onEachBackend({4, 4, 4, 4}, [] {
    const GaugeFieldN<2> typed = startingField(GaugeStart::Unit, GaugeGroup(2));
    AnyGaugeField any = typed;
    CHECK(any.group() == GaugeGroup(2));
    const AnyExpr first = any[0];
    any = any.zeros();
    CHECK(toDouble(norm2(first)) == 0);
    CHECK(toDouble(norm2(typed[0])) == 2 * 256);
    AnyGaugeField::namesOf(typed)[0] = zero;
    CHECK(toDouble(norm2(typed[0])) == 0);

    CHECK_THROWS_WITH(std::ignore = GaugeField{any}, doctest::Contains("only for 3 colours"));
    CHECK_THROWS_WITH(GaugeGroup(1), doctest::Contains("from 2 to 12 colours, not 1"));
    CHECK_THROWS_WITH(exponential(LatticeFermion()), doctest::Contains("LatticeFermion"));
    CHECK_THROWS_WITH(AnyGaugeField({any[0], AnyField(LatticeColorMatrix())}),
                      doctest::Contains("both SU(2) and SU(3)"));
  });
}

TEST_CASE("reunitarising lands in SU(N), and leaves its members alone") {
  forColours({2, 3, 4}, [](const GaugeGroup& group) {
    AnyField u = group.unitField(defaultGeometry());
    u += 0.2 * anyNoise(group.linkType());
    reunitarise(u);
    CHECK(outsideGroup(u) < 1e-12);

    // Its diagonal is 0, and its determinant 1.
    AnyField cycle(group.linkType(), defaultGeometry());
    const int n = group.colours();
    for (int i = 0; i < n; ++i)
      pokeColor(cycle, Complex(i == 0 && n % 2 == 0 ? -1 : 1), i, (i + 1) % n);
    for (const AnyField& member : {u, cycle})
      CHECK(anyDistance(reunitarised(member), member) < 1e-13);
  });
}

TEST_CASE("the exponential of SU(N) is that of the eigenvalues, at any size") {
  forColours({2, 3, 4}, [](const GaugeGroup& group) {
    const AnyField g = startingField(GaugeStart::Disordered, group)[0];
    const auto rotated = [&](const AnyField& x) -> AnyField { return g * x * adj(g); };
    for (const double size : {0.0, 1e-9, 1e-4, 0.1, 1.0, 300.0}) {
      INFO("size ", size);
      AnyField x(group.linkType(), defaultGeometry());
      AnyField expected = x;
      LatticeReal total;
      for (int i = 0; i < group.colours(); ++i) {
        LatticeReal angle = size * noise<LatticeReal>();
        if (i + 1 == group.colours()) angle = -total;
        total += angle;
        pokeColor(x, LatticeComplex(timesI(angle)), i, i);
        pokeColor(expected, LatticeComplex(cmplx(cos(angle), sin(angle))), i, i);
      }
      CHECK(anyDistance(exponential(rotated(x)), rotated(expected)) < 1e-14 * (1 + size));
    }
  });
}

TEST_CASE("a tape differentiates the exponential of SU(N), also at 0") {
  forColours({2, 4}, [](const GaugeGroup& group) {
    const AnyField weights = anyNoise(group.linkType());
    const AnyField direction = group.momenta(defaultGeometry());
    const auto density = [&](const AnyField& x) {
      return localInnerProductReal(weights, exponential(x));
    };
    for (const double size : {0.0, 0.7}) {
      constexpr double kStep = 1e-5;
      const AnyField x = size * group.momenta(defaultGeometry());
      const auto at = [&](double step) { return toDouble(sum(density(x + step * direction))); };
      const double slope = (at(kStep) - at(-kStep)) / (2 * kStep);
      Tape tape;
      tape.watch(x);
      tape.add(density(x));
      CHECK(toDouble(innerProductReal(tape.gradient(x), direction)) ==
            doctest::Approx(slope).epsilon(1e-7));
    }
  });
}

TEST_CASE("momenta of SU(N) have the energy 1/2 for each generator") {
  forColours({2, 4}, [](const GaugeGroup& group) {
    const AnyField p = group.momenta(defaultGeometry());
    const double expected = 0.5 * group.generators() * 256;
    CHECK(std::abs(toDouble(norm2(p)) - expected) < 4 * std::sqrt(expected));
    CHECK(toDouble(norm2(p + adj(p)) + norm2(trace(p))) < 1e-25);
  });
}

TEST_CASE("APE smearing and gauge fixing of SU(N) are covariant" * doctest::test_suite("long") *
          doctest::skip(!fullTests())) {
  forColours({2, 4}, [](const GaugeGroup& group) {
    const AnyGaugeField u = linksNearOne(group, 0.2);
    const AnyField g = linksNearOne(group, 0.3)[0];
    const AnyGaugeField rotated = gaugeTransformed(u, g);
    const ApeParams ape{.projection = {.accuracy = 0, .maxSweeps = 30}};
    const AnyGaugeField smeared = apeSmear(u, ape);
    CHECK(outsideGroup(smeared[0]) < 1e-13);
    CHECK(linksApart(apeSmear(rotated, ape), gaugeTransformed(smeared, g)) < 1e-7);

    // So near 1 there is one Landau gauge, but for a constant rotation.
    const auto functional = [](const AnyGaugeField& links) {
      const AnyGaugeField fixed =
          fixGauge(links, {.directions = kAllDirections, .accuracy = 1e-14}).links;
      return toDouble(sum(LatticeReal(realTrace(fixed[0] + fixed[1] + fixed[2] + fixed[3]))));
    };
    CHECK(functional(rotated) == doctest::Approx(functional(u)).epsilon(1e-11));
  });
}

}  // namespace
}  // namespace latjit::test
