// Quarks and HMC for SU(N). Links diag(U, 1) leave one colour free, which ties each group to SU(3).
#include <latjit/fermion/domain_wall.h>
#include <latjit/gauge/stout.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/staggered_action.h>
#include <latjit/hmc/trajectory.h>
#include <latjit/solver/solve.h>

#include "tests/gauge/groups.h"
#include "tests/tape/differences.h"

namespace latjit::test {
namespace {

const WilsonParams kClover{.mass = 0.3,
                           .cloverSpatial = 1.2,
                           .cloverTemporal = 1.2,
                           .boundary = {.factors = {1, 1, 1, -1}}};

System systemOf(const AnyGaugeField& u, const FermionAction& action, Preconditioning form) {
  return fermionSystem(u, action, form, u.group().fundamental(action.type));
}

/// The same components, and 0 in the further colours.
AnyField withColoursOf(const Space& space, const AnyField& x) {
  AnyField large = space.vector();
  AnyExpr padded = large;
  for (int c = 0; c < x.type().colour.size; ++c) pokeColor(padded, peekColor(x, c), c);
  return large = padded;
}

void checkEmbedding(const FermionAction& action, int colours) {
  const AnyGaugeField u = linksNearOne(GaugeGroup(colours), 0.4);
  const Operator small = systemOf(u, action, Preconditioning::EvenOdd).op;
  const Operator large =
      systemOf(embeddedIn(GaugeGroup(colours + 1), u), action, Preconditioning::EvenOdd).op;
  AnyField x = small.domain.vector();
  gaussian(x, small.domain.sites);
  CHECK(distance(large(withColoursOf(large.domain, x)), withColoursOf(large.domain, small(x)),
                 large.domain.sites) < 1e-14);
}

void checkForceOn(const AnyGaugeField& u, Monomial& monomial) {
  monomial.refresh(u);
  const AnyGaugeField x = drawMomenta(u);
  const double slope = slopeOf([&](double step) {
    AnyGaugeField moved = u;
    for (int mu = 0; mu < Nd; ++mu) moved[mu] = exponential(step * x[mu]) * u[mu];
    return monomial.action(moved);
  });
  const AnyGaugeField force = monomial.force(u);
  double product = 0;
  for (int mu = 0; mu < Nd; ++mu) product += toDouble(innerProductReal(x[mu], force[mu]));
  CHECK(-2 * product == within1e7(slope));
  CHECK(anyDistance(tracelessAntiHermitian(force[0]), force[0]) < 1e-14);
}

std::shared_ptr<Monomial> cloverQuarks(Smearing smearing = {}) {
  return makeMonomial(
      {twoFlavours(dynamicalQuarks(wilsonFermions(kClover), Preconditioning::EvenOdd), {}),
       evenLogDeterminant(kClover, 2)},
      std::move(smearing));
}

/// It is reversible, stays in the group, and has an error of second order.
void checkTrajectory(const GaugeGroup& group, const Monomials& action) {
  const AnyGaugeField start = linksNearOne(group, 0.35);
  const auto errorWith = [&](int steps) {
    AnyGaugeField u = start;
    RNG::setrn(11);
    const Trajectory trajectory =
        runTrajectory(u, {action, {.length = 0.2, .scales = {{leapfrog(), steps, action}}}},
                      {.warmUp = true, .checkReversibility = true});
    CHECK(trajectory.reversibility->links < 1e-11);
    CHECK(std::abs(trajectory.before.kinetic) < 4 * std::sqrt(512.0 * group.generators()));
    CHECK(outsideGroup(u[0]) < 1e-13);
    return trajectory.deltaH();
  };
  CHECK(errorWith(5) / errorWith(10) == doctest::Approx(4).epsilon(0.03));
}

/// The true residual of M x = b, after an even-odd solve.
double residualOf(const AnyGaugeField& u, const FermionAction& action, const SolverParams& params) {
  const Operator m = systemOf(u, action, Preconditioning::None).op;
  const AnyField b = anyNoise(m.domain.type);
  AnyField x = m.domain.vector();
  solverOf(systemOf(u, action, Preconditioning::EvenOdd), krylov(params))(x, b);
  return distance(m(x), b);
}

TEST_CASE("clover quarks of SU(2) are those of SU(3) on embedded links") {
  forColours({2}, [](const GaugeGroup&) { checkEmbedding(wilsonFermions(kClover), 2); });
}

TEST_CASE("HMC of the gauge action of SU(N) is reversible and of second order") {
  forColours({2, 4}, [](const GaugeGroup& group) {
    checkTrajectory(group, {gaugeMonomial(wilsonAction(0.6 * group.generators()))});
  });
}

TEST_CASE("what is only for three colours refuses others by name") {
  forColours({2}, [](const GaugeGroup& group) {
    const AnyGaugeField u = linksNearOne(group, 0.3);
    const auto says = [](const std::string& what) {
      return doctest::Contains((what + " is only for three colours").c_str());
    };
    CHECK_THROWS_WITH(staggeredHopping(u), says("HISQ"));
    CHECK_THROWS_WITH(gaugeMonomial(oneLoopSymanzikAction(8, 0.9))->action(u),
                      says("the one-loop Symanzik action"));
    const FermionAction quarks = wilsonFermions(kClover);
    CHECK_THROWS_WITH(residualOf(u, quarks, {.precision = Precision::Single, .linkReals = 8}),
                      doctest::Contains("8-real links are only for three colours"));
    CHECK_THROWS_WITH(fermionSystem(u, quarks, Preconditioning::None),
                      doctest::Contains("LatticeFermionN<2>"));
    const auto own = gaugeMonomial([](const GaugeField& links) { return localNorm2(links[0]); });
    CHECK_THROWS_WITH(own->action(u), doctest::Contains("takes a GaugeField"));
  });
}

TEST_SUITE("long") {
  TEST_CASE("every kind of quark in SU(N) is that of SU(N + 1) on embedded links" *
            doctest::skip(!fullTests())) {
    forColours({2, 3}, [](const GaugeGroup& group) {
      const int n = group.colours();
      WilsonParams twisted = kClover;
      twisted.twistedMass = 0.2;
      twisted.cloverForm = CloverForm::Exponential;
      checkEmbedding(wilsonFermions(kClover), n);
      checkEmbedding(wilsonFermions(twisted), n);
      checkEmbedding(staggeredFermions(0.1, {.action = StaggeredAction::Asqtad}), n);
      checkEmbedding(domainWallFermions({.mass = 0.1, .coefficients = moebiusCoefficients(4)}), n);

      // The free colour has the diagonal 4 + m in four spins, on 128 even sites.
      const AnyGaugeField u = linksNearOne(group, 0.4);
      const auto term = evenLogDeterminant(kClover, 1);
      CHECK(term->action(embeddedIn(GaugeGroup(n + 1), u)) ==
            doctest::Approx(term->action(u) - 512 * std::log(4.3)).epsilon(1e-13));
    });
  }

  TEST_CASE("quarks of SU(N) are solved in every precision" * doctest::skip(!fullTests())) {
    forColours({2, 4}, [](const GaugeGroup& group) {
      const AnyGaugeField u = linksNearOne(group, 0.3);
      const FermionAction clover = wilsonFermions(kClover);
      CHECK(residualOf(u, clover, {.precision = Precision::Half, .temporalGauge = true}) < 1e-10);
      const FermionAction doublet =
          wilsonFermions({.mass = 0.3, .twistedMass = 0.2, .splitting = 0.1});
      CHECK(group.fundamental(doublet.type).colour.size == 2 * group.colours());
      CHECK(residualOf(u, doublet, {.temporalGauge = true}) < 1e-10);
      const FermionAction asqtad = staggeredFermions(0.2, {.action = StaggeredAction::Asqtad});
      CHECK(residualOf(u, asqtad, {.precision = Precision::Single}) < 1e-10);
    });
  }

  TEST_CASE("the forces of SU(N) are the slopes of the actions" * doctest::skip(!fullTests())) {
    forColours({2, 4}, [](const GaugeGroup& group) {
      const AnyGaugeField u = linksNearOne(group, 0.3);
      const auto stout = [](const AnyGaugeField& links) { return stoutSmear(links, {.rho = 0.1}); };
      checkForceOn(u, *cloverQuarks(stout));
      checkForceOn(u, *staggeredMonomial({.quarks = {.action = StaggeredAction::Naive},
                                          .determinants = {{.mass = 0.5, .flavours = 2}},
                                          .force = {1e-10, {.tolerance = 1e-11}}}));
    });
  }

  TEST_CASE("HMC with quarks of SU(N) is reversible and of second order" *
            doctest::skip(!fullTests())) {
    forColours({2, 4}, [](const GaugeGroup& group) {
      checkTrajectory(group,
                      {gaugeMonomial(wilsonAction(0.6 * group.generators())), cloverQuarks()});
    });
  }

  TEST_CASE("HMC and the heat bath of SU(N) have one plaquette" * doctest::skip(!fullTests())) {
    forColours({2, 4}, [](const GaugeGroup& group) {
      const double beta = group.colours() == 2 ? 3 : 14;
      const Monomials action{gaugeMonomial(wilsonAction(beta))};
      const HybridMonteCarlo hmc{action, {.scales = {{minimumNorm2(), 8, action}}}};
      AnyGaugeField u = startingField(GaugeStart::Unit, group);
      int count = 0;
      const MeanAndError found = binned(600, [&] {
        runTrajectory(u, hmc, {.warmUp = ++count < 20});
        return plaquettes(u).mean;
      });
      const MeanAndError expected = plaquetteOfHeatBath(group, beta, 400);
      const double error = std::hypot(found.error, expected.error);
      CHECK(error < 1e-3);
      CHECK(std::abs(found.mean - expected.mean) < 4 * error);
    });
  }
}

}  // namespace
}  // namespace latjit::test
