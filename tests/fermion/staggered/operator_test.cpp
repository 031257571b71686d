#include <latjit/measure/smearing.h>
#include <latjit/ranks.h>
#include <latjit/solver/solve.h>

#include <numbers>
#include <sstream>

#include "support.h"

using namespace latjit;
using namespace latjit::test;
using Quark = LatticeColorVector;

namespace {

constexpr StaggeredParams kNaive{.action = StaggeredAction::Naive};
constexpr StaggeredParams kHeavy{.naikEpsilon = -0.15};
constexpr StaggeredParams kAsqtad{.action = StaggeredAction::Asqtad};

Quark applied(const LinearOperator<Quark>& op, const Quark& in, Dagger dagger = Dagger::No) {
  Quark out;
  op.apply(out, in, dagger);
  return out;
}

}  // namespace

TEST_CASE("free staggered quarks have the known dispersion") {
  onEachBackend(kStaggeredExtents, [] {
    const std::array<double, Nd> waves{1, 0.25, 0, 1.5};  // twisted in y, antiperiodic in t
    for (StaggeredParams params : {kNaive, kHeavy, kAsqtad}) {
      params.boundary.twistsByPi[1] = 2 * waves[1];
      const auto d = staggeredHopping(startingField(GaugeStart::Unit), params);
      const double naik =
          params.action != StaggeredAction::Naive ? (1 + params.naikEpsilon) / 24 : 0;
      LatticeReal phase;
      double eigenvalue = 0;
      for (int nu = 0; nu < Nd; ++nu) {
        const double p = 2 * std::numbers::pi * waves[nu] / kStaggeredExtents[nu];
        if (nu != 1) phase += p * LatticeReal(Layout::latticeCoordinate(nu));
        eigenvalue -= std::pow((1 + 3 * naik) * std::sin(p) - naik * std::sin(3 * p), 2);
      }
      Quark wave;
      pokeColor(wave, cmplx(cos(phase), sin(phase)), 1);
      CHECK(distance(Quark(d(Quark(d(wave)))), Quark(eigenvalue * wave)) < 1e-14);
    }
  });
}

TEST_CASE("the staggered operator is gauge covariant, and D is anti-Hermitian") {
  onEachBackend(kStaggeredExtents, [] {
    const GaugeField u = scatteredLinks();
    const Rotation rotate;
    const auto [a, b] = std::array{noise<Quark>(), noise<Quark>()};
    for (const StaggeredParams& params : {kNaive, kHeavy, kAsqtad}) {
      const auto d = staggeredHopping(u, params);
      const Quark image = d(a);
      const Quark rotated = staggeredHopping(rotate(u), params)(Quark(rotate.g * a));
      CHECK(distance(rotated, Quark(rotate.g * image)) < 1e-13);
      CHECK(toDouble(norm2(innerProduct(b, image) + innerProduct(Quark(d(b)), a))) < 1e-22);
    }
  });
}

TEST_CASE("the tadpole factor divides each path of asqtad by its extra links") {
  onEachBackend(kStaggeredExtents, [] {
    const double u0 = 0.8;
    const double one = 5.0 / 8 + 6 / (16 * std::pow(u0, 2)) + 24 / (64 * std::pow(u0, 4)) +
                       48 / (384 * std::pow(u0, 6)) - 6 / (16 * std::pow(u0, 4));
    const GaugeField pure = Rotation()(startingField(GaugeStart::Unit));
    CHECK(distance(asqtadFatLinks(pure, u0)[1], LatticeColorMatrix(one * pure[1])) < 1e-14);
    CHECK(std::abs(24 * u0 * u0 * threeLinkWeight({.action = kAsqtad.action, .tadpole = u0}) + 1) <
          1e-15);
  });
}

TEST_CASE("on a pure gauge, taste operators commute with D and anticommute with each other") {
  onEachBackend(kStaggeredExtents, [] {
    const GaugeField u = Rotation()(startingField(GaugeStart::Unit));
    const auto d = staggeredHopping(u, {.action = StaggeredAction::Naive, .boundary = {}});
    const auto xi = [&](const std::vector<int>& taste, const Quark& psi) {
      return displaceQuark(u, psi, {.taste = taste});
    };
    const auto a = noise<Quark>();
    for (int mu = 0; mu < Nd; ++mu) CHECK(distance(xi({mu}, d(a)), Quark(d(xi({mu}, a)))) < 1e-14);
    CHECK(distance(xi({2, 0}, a), xi({0}, xi({2}, a))) < 1e-14);
    CHECK(distance(xi({0, 1, 2, 3}, a), xi({3}, xi({0, 1, 2}, a))) < 1e-14);
    CHECK(distance(xi({0, 1, 2}, a), xi({1, 2}, xi({0}, a))) < 1e-14);
  });
}

TEST_CASE("a chemical potential weights the hops in time") {
  onEachBackend(kStaggeredExtents, [] {
    const GaugeField u = scatteredLinks();
    const auto d = staggeredHopping(u, kHeavy);
    const auto [a, b] = std::array{noise<Quark>(), noise<Quark>()};

    const double theta = 0.2;
    GaugeField turned = u;
    turned[3] *= cmplx(std::cos(theta), std::sin(theta));
    CHECK(distance(Quark(d(a, {0, theta})), Quark(staggeredHopping(turned, kHeavy)(a))) < 1e-13);

    const std::complex<double> mu(0.1, 0.05);
    Quark series = d(a);
    std::complex<double> weight = 1;
    for (int k = 1; k <= 14; ++k) {
      weight *= mu / static_cast<double>(k);
      series += cmplx(weight.real(), weight.imag()) * Quark(d.derivative(k, a));
    }
    CHECK(distance(series, Quark(d(a, mu))) < 1e-14);

    const auto m = staggeredOperator(d, 0.1, mu);
    const Complex defect =
        innerProduct(b, applied(m, a)) - innerProduct(applied(m, b, Dagger::Yes), a);
    CHECK(toDouble(norm2(defect)) < 1e-22);
  });
}

TEST_CASE("the even-odd system solves M x = b for a batch, in every precision") {
  onEachBackend(kStaggeredExtents, [] {
    const auto d = staggeredHopping(scatteredLinks());
    const double mass = 0.2;
    Batch<Quark> b(2);
    gaussian(b[0], even);
    gaussian(b[1], odd);
    for (const Precision precision : {Precision::Double, Precision::Single, Precision::Half}) {
      // Each precision compiles a solver of its own.
      if (!fullTests() && Ranks::count() > 1 && precision != Precision::Double) continue;
      Batch<Quark> x(2);
      const auto results = makeBatchSolver(staggeredSystem(d, mass),
                                           {.tolerance = 1e-12, .precision = precision})(x, b);
      for (int i = 0; i < b.size(); ++i) {
        CHECK(distance(Quark(mass * x[i] + Quark(d(x[i]))), b[i]) < 1e-11);
        CHECK_FALSE(results[i].precisionRaised);
      }
    }
  });
}

TEST_CASE("the hopping term is one kernel, on compressed fields too") {
  setDefaultGeometry(Geometry(kStaggeredExtents));
  const auto d = storedHopping<float>(staggeredHopping(scatteredLinks()), {13, true});
  LatticeColorVectorF psi = noise<Quark>();
  psi.storeAs({.sixteenBits = true});
  std::ostringstream text;
  explain(d(psi), text);
  CHECK(text.str().starts_with("kernel 1 of 1\n"));
}

TEST_CASE("staggered quarks refuse what they cannot do") {
  const GaugeField uneven = startingField(GaugeStart::Unit, Geometry({4, 4, 3, 4}));
  CHECK_THROWS_WITH_AS(staggeredHopping(uneven), doctest::Contains("even extents"), Error);
  const GaugeField u = startingField(GaugeStart::Unit, Geometry(kStaggeredExtents));
  CHECK_THROWS_WITH_AS(staggeredHopping(u, {.boundary = {.factors = {1, 1, 1, 0}}}),
                       doctest::Contains("1 or -1"), Error);
  CHECK_THROWS_WITH_AS(staggeredHopping(u, {StaggeredAction::Naive, 0.1}),
                       doctest::Contains("no Naik term"), Error);
  CHECK_THROWS_WITH_AS(staggeredHopping(u, {.tadpole = 0.9}), doctest::Contains("only asqtad"),
                       Error);
  CHECK_THROWS_WITH_AS(asqtadFatLinks(u, 0), doctest::Contains("u0"), Error);
  const auto d = staggeredHopping(u, kNaive);
  CHECK_THROWS_WITH_AS(staggeredSystem(d, 0), doctest::Contains("above 0"), Error);
  CHECK_THROWS_WITH_AS(d.derivative(0, Quark()), doctest::Contains("at least 1"), Error);
}
