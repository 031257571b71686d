#include <latjit/fermion/hisq_links.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/stout.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>

#include <limits>
#include <utility>

#include "tests/hmc/actions/any_action.h"

using namespace latjit;
using namespace latjit::test;

namespace {

using doctest::Contains;

const WilsonParams kWilson{0.4, 0, 0, {3, 2.0, 1.5}, {{1, 1, 1, -1}, {}}};
const WilsonParams kClover{0.4, 1.2, 0.8, {3, 2.0, 1.5}, {{1, 1, 1, -1}, {}}};
const SolverParams kTight{.tolerance = 1e-13};

WilsonParams withMass(WilsonParams params, double mass) {
  params.mass = mass;
  return params;
}

/// After a heat bath the action is |eta|^2, for the next `count` Gaussian fields.
void checkHeatBath(Monomial& monomial, const GaugeField& u, const Subset& sites, int count,
                   double offset) {
  RNG::setrn(5);
  double expected = offset;
  for (int i = 0; i < count; ++i) expected += toDouble(norm2(noise<LatticeFermion>(), sites)) / 2;
  RNG::setrn(5);
  monomial.refresh(u);
  CHECK(monomial.action(u) == doctest::Approx(expected).epsilon(1e-10).scale(400));
}

GaugeField oneStoutStep(const GaugeField& u) { return stoutSmear(u, {.rho = 0.12}); }

}  // namespace

TEST_CASE("the Wilson action is the plaquette, and its force the staples") {
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const Plaquettes loops = plaquettes(u);
    const auto monomial = gaugeMonomial(anisotropic(wilsonAction(5.7), 2));
    CHECK(monomial->action(u) ==
          doctest::Approx(-5.7 * 64 * 3 * (loops.spatial / 2 + 2 * loops.temporal)).epsilon(1e-13));
    checkForce(*monomial, u);
    const LatticeColorMatrix expected =
        -5.7 * 2 / 6 * tracelessAntiHermitian(u[3] * adj(stapleSum(u, 3)));
    CHECK(distance(monomial->force(u)[3], expected) < 1e-14);
  });
}

TEST_CASE("improved gauge actions count each loop once, and have their forces") {
  if (onlyQuickCases()) return;
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const GaugeField pureGauge = Rotation()(startingField(GaugeStart::Unit));
    const auto iwasaki = gaugeMonomial(anisotropic(iwasakiAction(2), 1.5));
    CHECK(iwasaki->action(pureGauge) ==
          doctest::Approx(-64 * 2 * (3 * 3.648 - 6 * 0.331) * (1.5 + 1 / 1.5)).epsilon(1e-13));
    checkForce(*iwasaki, u);
    if (skipsSlowPart()) return;
    const GaugeAction oneLoop = oneLoopSymanzikAction(6, 0.86);
    const double loops = 6 * 6 + 12 * oneLoop.spatialRectangle + 16 * oneLoop.parallelogram;
    CHECK(gaugeMonomial(oneLoop)->action(pureGauge) == doctest::Approx(-64 * loops).epsilon(1e-13));
    checkForce(*gaugeMonomial(oneLoop), u);
  });
}

TEST_CASE("a user's action has a force through stout links, also at the unit field") {
  onEachBackend(kSmallLattice, [] {
    const auto weight = noise<LatticeColorMatrix>();
    const auto monomial = gaugeMonomial(
        [&](const GaugeField& v) { return localNorm2(trace(weight * v[0] * adj(v[3]))); },
        [](const GaugeField& u) { return stoutSmear(u, {0.1, {true, false, false, true}, 2}); });
    checkForce(*monomial, startingField(GaugeStart::Disordered));
    checkForce(*monomial, startingField(GaugeStart::Unit));
  });
}

TEST_CASE("a generic lambda is a density, and an overloaded function a smearing") {
  onEachBackend(kSmallLattice, [] {
    const auto density = [](const auto& v) { return realTrace(v[0] * adj(v[3])); };
    const GaugeField u = startingField(GaugeStart::Disordered);
    CHECK(gaugeMonomial(density, fat7Links)->action(u) == toDouble(sum(density(fat7Links(u)))));
  });
}

TEST_CASE("two flavours of Wilson quarks, with and without even-odd") {
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    for (const Preconditioning form : {Preconditioning::None, Preconditioning::EvenOdd}) {
      const Subset sites = form == Preconditioning::None ? all : odd;
      const auto n = wilsonQuarks(kWilson, form);
      const auto plain = makeMonomial({twoFlavours(n, {kTight, {}, SubtractMean::Yes})});
      checkHeatBath(*plain, u, sites, 1, form == Preconditioning::None ? -12 * 64 : -12 * 32);
      const auto ratio = makeMonomial(
          {twoFlavourRatio(n, {kTight}, wilsonQuarks(withMass(kWilson, 1), form), kTight)});
      checkHeatBath(*ratio, u, sites, 1, 0);
      checkForce(*ratio, u);
    }
  });
}

TEST_CASE("clover quarks on stout links, with their log-determinant") {
  if (onlyQuickCases()) return;
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto n = wilsonQuarks(kClover, Preconditioning::EvenOdd);
    checkForce(
        *makeMonomial({twoFlavours(n, {kTight}), evenLogDeterminant(kClover, 2)}, oneStoutStep), u);
    const auto determinant = makeMonomial({evenLogDeterminant(kClover, 1)});
    CHECK(determinant->action(startingField(GaugeStart::Unit)) ==
          doctest::Approx(-32 * 12 * std::log(0.4 + 3.25)).epsilon(1e-13));
    if (skipsSlowPart()) return;
    checkForce(*determinant, u);
    const auto w = wilsonQuarks(withMass(kClover, 1), Preconditioning::EvenOdd);
    checkForce(*makeMonomial({twoFlavourRatio(n, {kTight}, w, kTight)}), u);
  });
}

TEST_CASE("a rational action has its force, and its range is checked") {
  if (onlyQuickCases()) return;
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto n = wilsonQuarks(kWilson, Preconditioning::EvenOdd);
    RationalParams params{remez({{-1, 4}}, 2, 60, 7), kTight, remez({{-1, 2}}, 2, 60, 7), kTight,
                          2};
    const auto monomial = makeMonomial({rationalFlavours(n, params)});
    checkHeatBath(*monomial, u, odd, 2, 0);
    checkForce(*monomial, u);

    params.action.lower = 14;
    const auto narrow = makeMonomial({rationalFlavours(n, params)});
    CHECK_THROWS_WITH_AS(narrow->action(u), Contains("before it had pseudofermions"), Error);
    narrow->copyPseudofermions(*monomial);
    CHECK_THROWS_WITH_AS(narrow->action(u), Contains("widen the range"), Error);
    int warnings = 0;
    params.warnOfRange = [&](const std::string& /*message*/) { ++warnings; };
    const auto lenient = makeMonomial({rationalFlavours(n, params)});
    lenient->copyPseudofermions(*monomial);
    CHECK(lenient->action(u) == monomial->action(u));
    CHECK(warnings == 2);
    CHECK_THROWS_WITH_AS(makeMonomial({twoFlavours(n, {})})->copyPseudofermions(*monomial),
                         Contains("different kinds"), Error);
  });
}

TEST_CASE("multigrid gives a ratio the force of CG, and its set-up does not outlive a reset") {
  if (onlyQuickCases()) return;
  onEachBackend({4, 4, 4, 4}, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto ratio = [&](const SolverParams& solver) {
      const auto quarks = [](double mass) {
        return wilsonQuarks(withMass(kWilson, mass), Preconditioning::EvenOdd);
      };
      auto monomial = makeMonomial({twoFlavourRatio(quarks(-0.5), {solver}, quarks(0), solver)});
      RNG::setrn(5);
      monomial->refresh(u);
      return monomial;
    };
    const auto monomial = ratio({.method = SolverMethod::Multigrid, .tolerance = 1e-13});
    const GaugeField first = monomial->force(u);
    CHECK(distance(first[0], ratio(kTight)->force(u)[0]) < 1e-10);
    monomial->reset();
    monomial->force(startingField(GaugeStart::Disordered));
    monomial->reset();
    CHECK(distance(monomial->force(u)[0], first[0]) == 0);
  });
}

TEST_CASE("guesses save iterations, and none outlives a reset") {
  if (onlyQuickCases()) return;
  onEachBackend(kSmallLattice, [] {
    using Kind = Predictor::Kind;
    const GaugeField u = startingField(GaugeStart::Disordered);
    const GaugeField x = randomAlgebra();
    std::int64_t before = std::numeric_limits<std::int64_t>::max();
    for (const Kind kind :
         {Kind::Zero, Kind::LastSolution, Kind::LinearExtrapolation, Kind::MinimalResidual}) {
      const auto monomial = makeMonomial(
          {twoFlavours(wilsonQuarks(kWilson, Preconditioning::EvenOdd), {kTight, {kind}})});
      RNG::setrn(5);
      monomial->refresh(u);
      const GaugeField first = monomial->force(u);
      for (int step = 1; step < 6; ++step) monomial->force(moved(u, x, 0.003 * step));
      CHECK(monomial->iterations() < std::exchange(before, monomial->iterations()));
      CHECK(distance(monomial->force(u)[0], first[0]) < 1e-10);
      monomial->reset();
      CHECK(distance(monomial->force(u)[0], first[0]) == 0);
    }
  });
}

TEST_CASE("meaningless actions are refused") {
  const auto n = wilsonQuarks(kWilson, Preconditioning::EvenOdd);
  CHECK_THROWS_WITH_AS(symanzikAction(6, 0), Contains("u0"), Error);
  CHECK_THROWS_WITH_AS(anisotropic(wilsonAction(6), 2, 4), Contains("time direction"), Error);
  CHECK_THROWS_WITH_AS(gaugeMonomial(wilsonAction(NAN)), Contains("finite"), Error);
  CHECK_THROWS_WITH_AS(rationalFlavours(n, {}), Contains("0 poles"), Error);
  CHECK_THROWS_WITH_AS(twoFlavours(n, {.predictor = {Predictor::Kind::MinimalResidual, 0}}),
                       Contains("predictor"), Error);
}
