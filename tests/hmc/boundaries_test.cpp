// Open and Schroedinger functional boundaries, in everything that takes one.
#include <latjit/fermion/domain_wall.h>
#include <latjit/gauge/flow.h>
#include <latjit/gauge/heat_bath.h>
#include <latjit/gauge/smearing.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/solver/solve.h>

#include "tests/gauge/fields.h"
#include "tests/hmc/actions/any_action.h"

namespace {

using namespace latjit;
using namespace latjit::test;

constexpr int kTime = Nd - 1;

GaugeBoundary couplingBoundary(int depth = 1, double cG = 1) {
  GaugeBoundary boundary = schroedingerBoundary(SchroedingerField::Coupling);
  boundary.depth = depth;
  boundary.cG = cG;
  return boundary;
}

GaugeAction within(GaugeAction action, const GaugeBoundary& boundary) {
  action.boundary = boundary;
  return action;
}

doctest::Approx nearly(double value) { return doctest::Approx(value).epsilon(1e-12); }

/// The squared norm of a - b on the frozen links.
double changeOfFrozen(const GaugeField& a, const GaugeField& b, const GaugeBoundary& boundary) {
  double total = 0;
  for (int mu = 0; mu < Nd; ++mu) {
    if (const auto frozen = frozenLinks(boundary, defaultGeometry(), mu))
      total += toDouble(sum(where(*frozen, localNorm2(a[mu] - b[mu]), zero)));
  }
  return total;
}

/// The periodic field of extent 2 (L - 1) that is symmetric about both ends of this one.
GaugeField joinedToMirrorImage(const GaugeField& u) {
  std::vector<int> extents = geometryOf(u).extents();
  const int last = extents[kTime] - 1;
  const std::int64_t words = 2 * Nc * Nc * geometryOf(u).volume() / (last + 1);
  extents[kTime] = 2 * last;
  GaugeField whole =
      std::vector(Nd, LatticeColorMatrix(Geometry(extents, geometryOf(u).backend())));
  for (int mu = 0; mu < Nd; ++mu) {
    std::vector<double> joined(words * (last + 1));
    std::vector<double> image = joined;
    exportField(u[mu], joined);
    exportField(mu == kTime ? LatticeColorMatrix(adj(u[mu])) : u[mu], image);
    joined.resize(words * last);
    for (int t = last; t > 0; --t) {
      const auto slice = image.begin() + words * (mu == kTime ? t - 1 : t);
      joined.insert(joined.end(), slice, slice + words);
    }
    importField(whole[mu], joined);
  }
  return whole;
}

TEST_CASE("the classical field has its known action, and no force") {
  onEachBackend(kSmallLattice, [] {
    const GaugeBoundary boundary = couplingBoundary();
    const GaugeField u = classicalField(boundary);
    const std::vector<int>& extents = kSmallLattice;
    const int steps = extents[kTime] - 1;
    double perColumn = 3 * extents[kTime];  // the spatial plaquettes are 1
    for (int k = 0; k < kTime; ++k) {
      for (const double change : {-2.0, 1.0, 1.0}) {
        const double angle = change * std::numbers::pi / 3 / extents[k];
        perColumn += (steps * std::cos(angle / steps) + std::cos(angle)) / Nc;
      }
    }
    const auto action = gaugeMonomial(within(wilsonAction(1), boundary));
    CHECK(action->action(u) == nearly(-perColumn * extents[0] * extents[1] * extents[2]));
    CHECK(toDouble(norm2(action->force(u))) < 1e-26);

    const GaugeField magnetic =
        classicalField(schroedingerBoundary(SchroedingerField::Chromomagnetic));
    CHECK(groupDefect(magnetic) < 1e-15);
    CHECK(plaquettes(magnetic).planes[1] == nearly(-1.0 / 3));  // the angle is pi in the plane 0 2
  });
}

TEST_CASE("an open lattice is half of a symmetric periodic one") {
  if (Ranks::count() > 1) return;
  onEachBackend(kSmallLattice, [] {
    const GaugeBoundary open = openBoundary();
    const GaugeField u = withFrozenLinks(startingField(GaugeStart::Disordered), open);
    const GaugeField whole = joinedToMirrorImage(u);
    CHECK(plaquettes(u, open).spatial == nearly(plaquettes(whole).spatial));
    CHECK(plaquettes(u, open).temporal == nearly(plaquettes(whole).temporal));
    CHECK(2 * gaugeMonomial(within(wilsonAction(6), open))->action(u) ==
          nearly(gaugeMonomial(wilsonAction(6))->action(whole)));

    const FlowedField flowed = wilsonFlow(u, {.time = 0.1, .steps = 2, .boundary = open});
    const GaugeField reference = wilsonFlow(whole, {.time = 0.1, .steps = 2}).links;
    const GaugeField joined = joinedToMirrorImage(flowed.links);
    for (int mu = 0; mu < Nd; ++mu) {
      std::vector<double> words(2 * Nc * Nc * geometryOf(whole).volume());
      exportField(joined[mu], words);
      LatticeColorMatrix link(geometryOf(whole));
      importField(link, words);
      CHECK(distance(link, reference[mu]) < 1e-14);
    }
    CHECK(changeOfFrozen(flowed.links, u, open) == 0);
  });
}

TEST_CASE("a uniform field has its energy and charge on each slice between the ends") {
  onEachBackend(kGlueExtents, [] {
    const CloverObservables whole = cloverObservables(UniformFlux::links());
    const CloverObservables open =
        cloverObservables(withFrozenLinks(UniformFlux::links(), openBoundary()), openBoundary());
    CHECK(open.energy == nearly(whole.energy));
    CHECK(open.charge == nearly(whole.charge * 6 / 8));
    CHECK(open.energyOfSlices[1] == nearly(whole.energy));
    CHECK(open.chargeOfSlices[7] == 0);
  });
}

TEST_CASE("cG weighs the loops at the ends") {
  onEachBackend(kSmallLattice, [] {
    const GaugeField unit = startingField(GaugeStart::Unit);
    const auto perColumn = [&](const GaugeBoundary& boundary) {
      return -gaugeMonomial(within(wilsonAction(1), boundary))->action(unit) / 16;
    };
    CHECK(perColumn(openBoundary(1.5)) == nearly(3 * 3 + 3 * (2 + 1.5)));
    GaugeBoundary trivial = schroedingerBoundary(SchroedingerField::Trivial);
    trivial.cG = 0.75;
    CHECK(perColumn(trivial) == nearly(3 * 4 + 3 * (2 + 2 * 0.75)));
    CHECK(plaquettes(withFrozenLinks(unit, openBoundary()), openBoundary()).mean == nearly(1));
    CHECK(linkTrace(withFrozenLinks(unit, openBoundary()), openBoundary()) == nearly(1));
  });
}

void checkTrajectory(const std::shared_ptr<Monomial>& action) {
  const GaugeBoundary boundary = action->boundary();
  GaugeField u = withFrozenLinks(startingField(GaugeStart::Disordered), boundary);
  const GaugeField start = u;
  checkForce(*action, u);
  CHECK(changeOfFrozen(action->force(u), GaugeField(Nd), boundary) == 0);

  HybridMonteCarlo hmc{{action}, {0.1, {{minimumNorm2(), 4, {action}}}}};
  CHECK_THROWS_WITH_AS(runTrajectory(u, hmc), doctest::Contains("periodic boundaries"), Error);
  hmc.integrator.boundary = boundary;
  const Trajectory trajectory = runTrajectory(u, hmc, {.warmUp = true, .checkReversibility = true});
  CHECK(std::abs(trajectory.deltaH()) < 1e-3 * std::abs(trajectory.deltaKinetic()));
  CHECK(trajectory.reversibility->links < 1e-13);
  CHECK(linkDistance(u, start) > 0.01);
  CHECK(changeOfFrozen(u, start, boundary) == 0);
}

TEST_CASE("trajectories conserve the energy, and leave frozen links alone") {
  onEachBackend(kSmallLattice,
                [] { checkTrajectory(gaugeMonomial(within(wilsonAction(5), openBoundary(1.3)))); });
  if (skipsSlowPart()) return;
  onEachBackend({4, 2, 2, 8}, [] {
    const GaugeAction spectrum = anisotropic(spectrumAction(1.7, 0.8, 0.9, 3), 2);
    checkTrajectory(gaugeMonomial(within(spectrum, openBoundary(1.3))));
    const GaugeBoundary fixed = couplingBoundary(2, 0.9);
    checkTrajectory(gaugeMonomial(within(wilsonAction(5), fixed), [=](const GaugeField& u) {
      return stoutSmear(u, {.boundary = fixed});
    }));
  });
}

TEST_CASE("over-relaxation keeps the weighted action, and the heat bath the frozen links") {
  onEachBackend(kSmallLattice, [] {
    for (const GaugeBoundary& boundary : {openBoundary(1.3), couplingBoundary(1, 0.8)}) {
      GaugeField u = withFrozenLinks(startingField(GaugeStart::Disordered), boundary);
      const GaugeField start = u;
      const auto action = gaugeMonomial(within(wilsonAction(6), boundary));
      const HeatBathParams params{.overRelaxations = 0, .boundary = boundary};
      overRelax(u, params);
      CHECK(action->action(u) == nearly(action->action(start)));
      heatBathUpdate(u, params);
      CHECK(action->action(u) < action->action(start) - 100);
      CHECK(changeOfFrozen(u, start, boundary) == 0);
    }
  });
}

TEST_CASE("smearing is covariant on an open lattice, and keeps frozen links") {
  if (skipsSlowPart()) return;
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::WeakField);
    const GaugeBoundary open = openBoundary();
    const Rotation rotation;
    CHECK(linkDistance(stoutSmear(rotation(u), {.boundary = open}),
                       rotation(stoutSmear(u, {.boundary = open}))) < 1e-14);
    for (const GaugeBoundary& boundary : {open, couplingBoundary()}) {
      const GaugeField start = withFrozenLinks(u, boundary);
      CHECK(changeOfFrozen(apeSmear(u, {.boundary = boundary}), start, boundary) == 0);
      CHECK(changeOfFrozen(hypSmear(u, {.boundary = boundary}), start, boundary) == 0);
    }
  });
}

TEST_CASE("Wilson quarks with ends are sound") {
  checkAction(wilsonFermions({.mass = 0.4, .boundary = {.ends = openBoundary()}}),
              {Preconditioning::EvenOdd});
}

WilsonParams cloverWithin(const GaugeBoundary& ends) {
  return {.mass = 0.3,
          .cloverSpatial = 1.2,
          .cloverTemporal = 1.2,
          .boundary = {.twistsByPi = {0.2, 0, 0, 0}, .ends = ends, .cF = 1.3}};
}

LatticeFermion applied(const GaugeField& u, const WilsonParams& params, const LatticeFermion& x) {
  const FermionAction action = wilsonFermions(params);
  return fermionSystem(u, action, Preconditioning::None, action.type).op(x).as<LatticeFermion>();
}

TEST_CASE("within the ends, the operator is the periodic one and the boundary term") {
  onEachBackend({4, 2, 2, 8}, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto t = Layout::latticeCoordinate(kTime);
    for (const GaugeBoundary& ends : {openBoundary(), couplingBoundary(2)}) {
      WilsonParams params = cloverWithin(ends);
      params.boundary = {.twistsByPi = params.boundary.twistsByPi};
      const auto x = noise<LatticeFermion>();
      const auto inside = t >= ends.depth && t <= 7 - ends.depth;
      const auto next = t == ends.depth || t == 7 - ends.depth;
      const LatticeFermion bulk = applied(withFrozenLinks(u, ends), params, where(inside, x, zero));
      const LatticeFermion expected = where(inside, bulk + where(next, 0.3 * x, zero), x);
      CHECK(distance<LatticeFermion>(applied(u, cloverWithin(ends), x), expected) < 1e-15);
    }
  });
}

TEST_CASE("the clover determinant has no part from the ends") {
  onEachBackend(kSmallLattice, [] {
    GaugeField u = startingField(GaugeStart::Unit);
    WilsonParams params = cloverWithin(openBoundary());
    params.boundary.twistsByPi = {};
    const auto action = [&] { return evenLogDeterminant(params, 1)->action(u); };
    CHECK(action() == nearly(-16 * 12 * std::log(4.6)));
    params.boundary.determinantAtEnds = true;
    CHECK(action() == nearly(-16 * 12 * std::log(4.6 * 4.3)));
    if (skipsSlowPart()) return;
    u = startingField(GaugeStart::Disordered);
    checkForce(*makeMonomial({evenLogDeterminant(cloverWithin(couplingBoundary()), 2)}), u);
  });
}

TEST_CASE("clover quarks with ends are sound") {
  if (skipsSlowPart()) return;
  WilsonParams params = cloverWithin(couplingBoundary());
  checkAction(wilsonFermions(params));
  params.twistedMass = 0.2;
  params.cloverForm = CloverForm::Exponential;
  checkAction(wilsonFermions(params), {Preconditioning::SymmetricEvenOdd});
}

TEST_CASE("mixed precision and multigrid solve within the ends") {
  if (skipsSlowPart()) return;
  onEachBackend(kGlueExtents, [] {
    const GaugeField u = startingField(GaugeStart::WeakField);
    const WilsonParams params = cloverWithin(openBoundary());
    const auto b = noise<LatticeFermion>();
    const LatticeFermion inside = where(interiorSites(openBoundary(), defaultGeometry()), b, zero);
    for (const SolverParams& solver :
         {SolverParams{.precision = Precision::Half, .temporalGauge = true},
          SolverParams{.method = SolverMethod::Multigrid}}) {
      LatticeFermion x;
      makeSolver(wilsonSystem(u, params, Preconditioning::EvenOdd), solver)(x, b);
      CHECK(distance<LatticeFermion>(applied(u, params, x), inside) < 1e-9);
    }
  });
}

TEST_CASE("impossible boundaries and sources are refused") {
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::Unit);
    using doctest::Contains;
    CHECK_THROWS_WITH_AS(withFrozenLinks(u, couplingBoundary(2)), Contains("above 4"), Error);
    CHECK_THROWS_WITH_AS(withFrozenLinks(u, openBoundary(1, 4)), Contains("direction"), Error);
    CHECK_THROWS_WITH_AS(withFrozenLinks(u, {.cG = 2}), Contains("cG"), Error);
    const FermionAction walls = domainWallFermions(
        {.coefficients = moebiusCoefficients(2, 1.5, 0.5), .boundary = {.ends = openBoundary()}});
    const LatticeFermion onEnd =
        where(Layout::latticeCoordinate(kTime) == 0, noise<LatticeFermion>(), zero);
    for (const FermionAction& action : {wilsonFermions({.boundary = walls.boundary}), walls}) {
      const System system = fermionSystem(u, action, Preconditioning::None, action.type);
      CHECK_THROWS_WITH_AS(system.prepare(onEnd), Contains("from 1 to 2"), Error);
    }
    GaugeBoundary tilted = couplingBoundary();
    tilted.lowerAngles[0] = 0;
    CHECK_THROWS_WITH_AS(withFrozenLinks(u, tilted), Contains("add up to 0"), Error);
    CHECK_THROWS_WITH_AS(gaugeMonomial(within(iwasakiAction(2), couplingBoundary())),
                         Contains("loop_extent"), Error);
    CHECK_THROWS_WITH_AS(stencilOf(wilsonFermions({.boundary = {.cF = 2}}), u), Contains("cF"),
                         Error);
  });
}

}  // namespace
