// Twisted quarks, the exponential clover term and HEX links.
#include <latjit/fermion/hopping.h>
#include <latjit/gauge/hex.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/solver/solve.h>

#include <numbers>

#include "tests/hmc/actions/any_action.h"

namespace {

using namespace latjit;
using namespace latjit::test;
using doctest::Contains;
using enum Preconditioning;

const WilsonParams kPlain{0.4, 1.2, 0.8, {3, 2.0, 1.5}, {{1, 1, 1, -1}, {0.4, 0, 0, 0}}};

WilsonParams twisted(double mu, std::optional<double> splitting = {},
                     WilsonParams params = kPlain) {
  params.twistedMass = mu;
  params.splitting = splitting;
  return params;
}

WilsonParams withOddTwist(double mu, WilsonParams params = kPlain) {
  params.oddTwist = mu;
  return params;
}

WilsonParams exponentiated(WilsonParams params = kPlain) {
  params.cloverForm = CloverForm::Exponential;
  return params;
}

Operator operatorOn(const GaugeField& u, const FermionAction& action, Preconditioning form) {
  return fermionSystem(u, action, form, action.type).op;
}

AnyExpr timesIGamma5(const AnyExpr& x) { return timesI(Gamma(15) * x); }

/// The diagonal term of M.
AnyField diagonalOn(const GaugeField& u, const WilsonParams& params, const AnyField& x) {
  const Operator m = operatorOn(u, wilsonFermions(params), None);
  AnyField result = m.domain.vector();
  result = m.stencil->diagonal(x, Dagger::No);
  return result;
}

template <class Body>
void onDisorderedLinks(Body body, const std::vector<int>& extents = kSmallLattice) {
  onEachBackend(extents, [&] { body(startingField(GaugeStart::Disordered)); });
}

TEST_CASE("twisted Wilson quarks are sound") {
  checkAction(wilsonFermions(withOddTwist(0.2, twisted(0.3, {}, {.mass = 0.2}))), kEveryForm);
}

TEST_CASE("twisted clover quarks are sound") {
  if (onlyQuickCases()) return;
  checkAction(wilsonFermions(twisted(0.3)), {EvenOdd});
  if (skipsSlowPart()) return;
  checkAction(wilsonFermions(withOddTwist(0.2, twisted(0.3))), kEveryForm);
  checkAction(wilsonFermions(withOddTwist(0.2)), kEveryForm);
}

TEST_CASE("a twisted doublet is sound") {
  if (onlyQuickCases()) return;
  checkAction(wilsonFermions(twisted(0.3, 0.2)), {EvenOdd});
  if (skipsSlowPart()) return;
  checkAction(wilsonFermions(twisted(0.3, 0.2)), {None, SymmetricEvenOdd});
  checkAction(wilsonFermions(twisted(0.3, 0.2, {.mass = 0.2})), {EvenOdd});
}

TEST_CASE("exponential clover quarks are sound") {
  if (onlyQuickCases()) return;
  checkAction(wilsonFermions(exponentiated()), {EvenOdd});
  if (skipsSlowPart()) return;
  checkAction(wilsonFermions(exponentiated(twisted(0.3))), kEveryForm);
}

TEST_CASE("rational actions of a doublet and of exponential clover quarks have their forces") {
  if (skipsSlowPart()) return;
  onDisorderedLinks([](const GaugeField& u) {
    const SolverParams tight{.tolerance = 1e-13};
    const RationalParams params{remez({{-1, 4}}, 2, 60, 7), tight, remez({{-1, 2}}, 2, 60, 7),
                                tight};
    for (const WilsonParams& quarks : {twisted(0.3, 0.2), exponentiated()})
      checkForce(*makeMonomial(
                     {rationalFlavours(dynamicalQuarks(wilsonFermions(quarks), EvenOdd), params)}),
                 u);
  });
}

TEST_CASE("the free twisted propagator has its form in momentum space") {
  onEachBackend(kSmallLattice, [] {
    constexpr double kMass = 0.1, kMu = 0.3, kPi = std::numbers::pi;
    const std::array<double, Nd> p{kPi / 2, kPi, 0, 3 * kPi / 4};
    Expr<LatticeReal::Site> angle = formulaOf<LatticeReal>(0.0);
    double w = kMass;
    double sines = 0;
    SpinMatrix slashed = 0;
    for (int mu = 0; mu < Nd; ++mu) {
      angle = angle + Real(p[mu]) * Layout::latticeCoordinate(mu);
      w += 1 - std::cos(p[mu]);
      sines += std::pow(std::sin(p[mu]), 2);
      slashed += Gamma(1 << mu) * SpinMatrix(std::sin(p[mu]));
    }
    const SpinMatrix symbol =
        (w - timesI(slashed + Gamma(15) * SpinMatrix(kMu))) / (w * w + sines + kMu * kMu);
    Fermion spinor;
    gaussian(spinor);
    const LatticeFermion wave = cmplx(cos(angle), sin(angle)) * spinor;
    const WilsonParams params{.mass = kMass, .boundary = {{1, 1, 1, -1}}, .twistedMass = kMu};
    LatticeFermion x;
    makeSolver(wilsonSystem(startingField(GaugeStart::Unit), params, EvenOdd),
               {.tolerance = 1e-14})(x, wave);
    CHECK(distance<LatticeFermion>(x, symbol * wave) < 1e-13);
  });
}

TEST_CASE("twists add to the clover operators what their formulas say") {
  if (onlyQuickCases()) return;
  onDisorderedLinks([](const GaugeField& u) {
    const auto applied = [&](const WilsonParams& params, Preconditioning form, const AnyField& x) {
      return operatorOn(u, wilsonFermions(params), form)(x);
    };
    const AnyField x = noise<LatticeFermion>();
    const AnyField y = noise<LatticeFermion>();
    const Space whole{x.geometry(), all, x.type()};
    CHECK(distanceIn(whole, applied(twisted(0.3), None, x),
                     applied(kPlain, None, x) + 0.3 * timesIGamma5(x)) < 1e-14);
    CHECK(distanceIn(whole.on(odd), applied(withOddTwist(0.3), EvenOdd, x),
                     applied(kPlain, EvenOdd, x) + 0.3 * timesIGamma5(x)) < 1e-14);
    CHECK(distanceIn(whole.on(odd),
                     operatorOn(u, twistedSymmetricFermions(kPlain, 0.3, 0.1), EvenOdd)(x),
                     applied(kPlain, SymmetricEvenOdd, x) +
                         timesIGamma5(0.3 * x + 0.1 * diagonalOn(u, kPlain, x))) < 1e-14);
    LatticeDoublet both;
    both = doublet(x, y);
    const AnyField image = applied(twisted(0.3, 0.2), None, both);
    CHECK(distanceIn(whole, flavourOf(image, 0), applied(twisted(0.3), None, x) - 0.2 * y) < 1e-14);
    CHECK(distanceIn(whole, flavourOf(image, 1), applied(twisted(-0.3), None, y) - 0.2 * x) <
          1e-14);
  });
}

TEST_CASE("the twisted symmetric operator is sound") {
  if (skipsSlowPart()) return;
  checkAction(twistedSymmetricFermions(kPlain, 0.3, 0.1), kEveryForm);
}

TEST_CASE("the exponential clover term is the series of the linear one") {
  if (onlyQuickCases()) return;
  onDisorderedLinks([](const GaugeField& u) {
    constexpr double kNumber = 0.4 + 3.25;
    const AnyField x = noise<LatticeFermion>();
    AnyField series = x;
    for (int n = 25; n > 0; --n)
      series = x + (diagonalOn(u, kPlain, series) / kNumber - series) / n;
    CHECK(distanceIn({x.geometry(), all, x.type()}, diagonalOn(u, exponentiated(), x),
                     kNumber * series) < 1e-14);
    CHECK(makeMonomial({evenLogDeterminant(exponentiated(), 1)})->action(u) ==
          doctest::Approx(-32 * 12 * std::log(kNumber)).epsilon(1e-13));
  });
}

TEST_CASE("twisted determinants have their free values, their limit and their force") {
  if (onlyQuickCases()) return;
  onDisorderedLinks([](const GaugeField& u) {
    const auto determinant = [](const WilsonParams& params) {
      return makeMonomial({evenLogDeterminant(params, 1)});
    };
    const auto close = [](double value) { return doctest::Approx(value).epsilon(1e-13); };
    const GaugeField unit = startingField(GaugeStart::Unit);
    CHECK(determinant(twisted(0.3))->action(unit) == close(-32 * 6 * std::log(3.65 * 3.65 + 0.09)));
    CHECK(determinant(twisted(0.3, 0.2))->action(unit) ==
          close(-32 * 12 * std::log(3.65 * 3.65 + 0.05)));
    CHECK(determinant(twisted(0.3, 0.3))->action(u) == close(2 * determinant(kPlain)->action(u)));
    CHECK(determinant(withOddTwist(0.3))->action(u) == determinant(kPlain)->action(u));
    checkForce(*determinant(twisted(0.3, 0.2)), u);
    if (skipsSlowPart()) return;
    checkForce(*makeMonomial({diagonalLogDeterminant(twisted(0.3), 2, all)}), u);
  });
}

/// Returns the iterations.
int checkSolve(const GaugeField& u, const FermionAction& action, const SolverParams& params) {
  const Operator n = operatorOn(u, action, EvenOdd);
  const AnyField b = noiseIn(n.domain);
  AnyField x = n.domain.vector();
  const int iterations = krylov(params)(n)(x, b)[0].iterations;
  CHECK(distanceIn(n.domain, n(x), b) < 1e-9);
  return iterations;
}

TEST_CASE("twisted quarks are solved in 16 bits, and by multigrid") {
  if (skipsSlowPart()) return;
  WilsonParams light = kPlain;
  light.mass = -1;
  onDisorderedLinks(
      [&](const GaugeField& u) {
        for (const FermionAction& action :
             {wilsonFermions(twisted(0.05, {}, light)), wilsonFermions(twisted(0.1, 0.08, light)),
              twistedSymmetricFermions(light, 0, 0.02)}) {
          const int plain = checkSolve(
              u, action, {.tolerance = 1e-11, .precision = Precision::Half, .temporalGauge = true});
          CHECK(4 * checkSolve(u, action, {.method = SolverMethod::Multigrid, .tolerance = 1e-11}) <
                plain);
        }
      },
      {4, 4, 4, 4});
}

TEST_CASE("HEX links are covariant, have stout links as a limit, and have a force") {
  if (onlyQuickCases()) return;
  onDisorderedLinks([](const GaugeField& u) {
    const Rotation rotation;
    const GaugeField smeared = rotation(hexSmear(u, {}));
    const GaugeField rotated = hexSmear(rotation(u), {});
    const GaugeField outer = hexSmear(u, {0.6, 0, 0});
    const GaugeField stout = stoutSmear(u, {.rho = 0.1});
    for (int mu = 0; mu < Nd; ++mu) {
      CHECK(distance(rotated[mu], smeared[mu]) < 1e-14);
      CHECK(distance(outer[mu], stout[mu]) < 1e-14);
    }
    if (skipsSlowPart()) return;
    checkForce(*gaugeMonomial(wilsonAction(6),
                              [](const GaugeField& v) { return hexSmear(v, {.steps = 2}); }),
               u);
  });
}

TEST_CASE("impossible twists and clover terms are refused") {
  CHECK_THROWS_WITH_AS(wilsonFermions(twisted(NAN)), Contains("twisted mass"), Error);
  CHECK_THROWS_WITH_AS(wilsonFermions(exponentiated({.mass = -4})), Contains("mass above -4"),
                       Error);
  CHECK_THROWS_WITH_AS(twistedSymmetricFermions(twisted(0.1), 0, 0.1), Contains("plain even-odd"),
                       Error);
  onDisorderedLinks([](const GaugeField& u) {
    CHECK_THROWS_WITH_AS(operatorOn(u, wilsonFermions(twisted(4, 5, {.mass = -1})), EvenOdd),
                         Contains("singular"), Error);
    CHECK_THROWS_WITH_AS(flavourOf(noise<LatticeFermion>(), 0), Contains("no doublet"), Error);
    CHECK_THROWS_WITH_AS(hexSmear(u, {.steps = -1}), Contains("steps"), Error);
  });
}

}  // namespace
