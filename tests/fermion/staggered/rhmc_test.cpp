#include <latjit/gauge/wilson_loops.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/staggered_action.h>
#include <latjit/hmc/trajectory.h>
#include <latjit/ranks.h>
#include <latjit/solver/solve.h>
#include <latjit/tape.h>

#include <map>
#include <numbers>
#include <numeric>

#include "support.h"

using namespace latjit;
using namespace latjit::test;

namespace {

/// On a split lattice the HISQ force takes long to compile.
StaggeredParams affordableQuarks() {
  if (Ranks::count() > 1 && !fullTests()) return {StaggeredAction::Naive};
  return {.naikEpsilon = -0.1};
}

HybridMonteCarlo withSymanzik(const StaggeredMonomialParams& params, double length, int steps) {
  const std::shared_ptr<Monomial> quarks = staggeredMonomial(params);
  const std::shared_ptr<Monomial> gauge = gaugeMonomial(symanzikAction(6));
  return {{quarks, gauge},
          {length, {{minimumNorm2(), steps, {quarks}}, {minimumNorm2(), 2, {gauge}}}}};
}

/// Along a random direction: the derivative from the force, and from differences of fourth order.
std::pair<double, double> slopes(Monomial& monomial, const GaugeField& u) {
  constexpr double kStep = 2e-4;
  const GaugeField direction = drawMomenta(u);
  const auto difference = [&](double step) {
    GaugeField ahead(Nd);
    GaugeField behind(Nd);
    for (int mu = 0; mu < Nd; ++mu) {
      const LatticeColorMatrix rotation = exponential(step * direction[mu]);
      ahead[mu] = rotation * u[mu];
      behind[mu] = adj(rotation) * u[mu];
    }
    return (monomial.action(ahead) - monomial.action(behind)) / (2 * step);
  };
  return {-2 * toDouble(innerProductReal(direction, monomial.force(u))),
          (4 * difference(kStep) - difference(2 * kStep)) / 3};
}

/// A mean, and its error from 20 bins.
struct Estimate {
  explicit Estimate(const std::vector<double>& series) {
    constexpr int kBins = 20;
    const auto width = std::ssize(series) / kBins;
    double squares = 0;
    for (int bin = 0; bin < kBins; ++bin) {
      const auto first = series.begin() + bin * width;
      const double value = std::accumulate(first, first + width, 0.0) / width;
      mean += value / kBins;
      squares += value * value / kBins;
    }
    error = std::sqrt((squares - mean * mean) / (kBins - 1));
  }

  double mean = 0;
  double error = 0;
};

/// tr M^-1 / V = 2 m tr K^-1 / V, from one noise vector.
double condensate(const StaggeredHopping<>& d, double mass) {
  const auto eta = noise<LatticeColorVector>();
  LatticeColorVector x;
  makeSolver(staggeredEvenOperator(d, mass), {.tolerance = 1e-8})(x, eta);
  return mass * toDouble(innerProductReal(eta, x, even)) / Layout::vol();
}

}  // namespace

TEST_CASE("the staggered force is the derivative of the action, on unit links too") {
  onEachBackend(kStaggeredExtents, [] {
    const RationalAccuracy tight{1e-11, {.tolerance = 1e-12}};
    const auto monomial =
        staggeredMonomial({.quarks = affordableQuarks(),
                           .determinants = {{0.1, 2, 0.3}, {0.3, 3}, {0.4, 4, 0.6}},
                           .action = tight,
                           .force = tight});
    for (const double spread : {0.3, 0.0}) {
      INFO("spread ", spread);
      const GaugeField u = scatteredLinks(spread);
      monomial->refresh(u);
      const auto [fromForce, fromAction] = slopes(*monomial, u);
      CHECK(std::abs(fromForce - fromAction) < 1e-7 * std::abs(fromAction));
    }
  });
}

TEST_CASE("the asqtad force is the derivative of the action") {
  if (affordableQuarks().action == StaggeredAction::Naive) return;
  onEachBackend(kStaggeredExtents, [] {
    const RationalAccuracy tight{1e-11, {.tolerance = 1e-12}};
    const auto monomial = staggeredMonomial(
        {{.action = StaggeredAction::Asqtad, .tadpole = 0.85}, {{0.2, 2}}, tight, tight});
    const GaugeField u = scatteredLinks();
    monomial->refresh(u);
    const auto [fromForce, fromAction] = slopes(*monomial, u);
    CHECK(std::abs(fromForce - fromAction) < 1e-7 * std::abs(fromAction));
  });
}

TEST_CASE("the staggered heat bath starts the action at the square of its noise") {
  onEachBackend(kStaggeredExtents, [] {
    const GaugeField u = scatteredLinks();
    const auto monomial = staggeredMonomial({.determinants = {{0.1, 2, 0.3}}});
    RNG::setrn(5);
    LatticeColorVector eta(even);
    gaussian(eta, even);
    RNG::setrn(5);
    monomial->refresh(u);
    CHECK(std::abs(2 * monomial->action(u) / toDouble(norm2(eta, even)) - 1) < 1e-10);

    const auto narrow = staggeredMonomial({.determinants = {{0.3, 1}}, .largestEigenvalue = 4});
    narrow->refresh(u);
    CHECK_THROWS_WITH_AS(narrow->action(u), doctest::Contains("raise the largest"), Error);
  });
}

TEST_CASE("the force filter acts on nearly singular links, and counts them") {
  onEachBackend(kStaggeredExtents, [] {
    const GaugeField a = startingField(GaugeStart::Disordered);
    const auto isSmall = Layout::latticeCoordinate(3) == 0;
    const LatticeReal least = where(isSmall, 1e-4, 1e-2);
    LatticeColorMatrix singularValues = 1;
    pokeColor(singularValues, least, 2, 2);
    LatticeColorMatrix turn;
    pokeColor(turn, cmplx(0.0, 1.0), 2, 2);
    GaugeField y(1);
    y[0] = a[0] * singularValues * a[1];
    const LatticeColorMatrix seed = a[0] * turn * a[1];

    int counted = 0;
    const ForceFilter filter{.count = [&](int links) { counted += links; }};
    Tape tape(y);
    tape.seed(projectedOntoU3(y, filter)[0], seed);
    const LatticeColorMatrix gradient = tape.gradient(y[0]);
    // The phase of the least singular value s turns by 1 / s.
    const LatticeColorMatrix wanted =
        seed / sqrt(least * least + where(isSmall, filter.threshold, 0.0));
    CHECK(distance(gradient, wanted) < 1e-10);
    CHECK(counted == Layout::vol() / kStaggeredExtents[3]);
  });
}

TEST_CASE("each monomial's filter hears of its own forces, though they share their smearing") {
  if (affordableQuarks().action != StaggeredAction::Hisq) return;
  onEachBackend(kStaggeredExtents, [] {
    const auto heard = [](bool apart) {
      std::array<int, 2> links{};
      Monomials monomials;
      for (int& own : links) {
        StaggeredMonomialParams params{affordableQuarks(), {{0.5, 2}}};
        params.filter = {.threshold = 1, .count = [&own](int filtered) { own += filtered; }};
        monomials.push_back(staggeredMonomial(params));
      }
      GaugeField u = scatteredLinks();
      const double before = statistics().flops;
      const Integrator twoScales{
          0.01, {{leapfrog(), 1, {monomials[0]}}, {leapfrog(), 2, {monomials[1]}}}};
      runTrajectory(u, {monomials, twoScales}, {.monitorForces = apart});
      return std::pair{links, statistics().flops - before};
    };
    const auto [apart, flopsApart] = heard(true);
    const auto [shared, flopsShared] = heard(false);
    CHECK(apart[0] > 0);
    CHECK(apart[1] > apart[0]);
    CHECK(shared == apart);
    CHECK(flopsShared < 0.95 * flopsApart);
  });
}

TEST_CASE("rational HMC is reversible, and of second order") {
  onEachBackend(kStaggeredExtents, [] {
    const GaugeField start = scatteredLinks();
    const auto run = [&](int steps) {
      GaugeField u = start;
      RNG::setrn(7);
      StaggeredMonomialParams params{affordableQuarks(), {{0.1, 2, 0.3}, {0.3, 3}}};
      params.force.solver.tolerance =
          1e-12;  // CG amplifies rounding up to the size of its residual
      return runTrajectory(u, withSymanzik(params, 0.05, steps),
                           {.checkReversibility = steps == 1});
    };
    const Trajectory coarse = run(1);
    CHECK(coarse.reversibility->links < 1e-12);
    CHECK(coarse.reversibility->total < 1e-8);
    CHECK(std::abs(coarse.deltaH() / run(2).deltaH() - 4) < 0.5);
  });
}

TEST_CASE("a staggered monomial refuses what makes no sense") {
  const auto refuses = [](const StaggeredMonomialParams& params, const char* words) {
    CHECK_THROWS_WITH_AS(staggeredMonomial(params), doctest::Contains(words), Error);
  };
  refuses({}, "one determinant or more");
  refuses({.determinants = {{0, 2}}}, "above 0");
  refuses({.determinants = {{0.1, 5}}}, "1 to 4 flavours");
  refuses({.determinants = {{0.1, 2, 0.05}}}, "above its own");
  refuses({.determinants = {{0.1, 2}}, .action = {0}}, "error of a rational");
}

// MILC's run had 330 trajectories of the same length.
TEST_CASE("2+1 flavours on 4^4 agree with MILC, and exp(-dH) has the mean 1" *
          doctest::test_suite("long") * doctest::skip(!fullTests())) {
  constexpr double kLight = 0.02;
  constexpr double kStrange = 0.1;
  constexpr int kWarmUps = 40;
  constexpr int kTrajectories = 400;
  setDefaultGeometry(Geometry({4, 4, 4, 4}));
  RNG::setrn(Seed::philox(2));
  GaugeField u = scatteredLinks();
  const auto hmc = withSymanzik({.determinants = {{kLight, 2, kStrange}, {kStrange, 3}}},
                                std::numbers::sqrt2, 5);
  std::map<std::string, std::vector<double>> series;
  for (int n = -kWarmUps; n < kTrajectories; ++n) {
    const Trajectory trajectory = runTrajectory(u, hmc, {.warmUp = n < 0});
    if (n < 0) continue;
    const auto d = staggeredHopping(u);
    const LoopTable loops = spatialWilsonLoops(u);
    series["exp(-dH)"].push_back(std::exp(-trajectory.deltaH()));
    series["plaquette"].push_back(plaquettes(u).mean);
    series["rectangle"].push_back((loops[0][1] + loops[1][0]) / 2);
    series["light condensate"].push_back(condensate(d, kLight));
    series["strange condensate"].push_back(condensate(d, kStrange));
    series["Polyakov loop"].push_back(polyakovLoop(u, 3).real());
  }
  const std::map<std::string, std::pair<double, double>> expected{
      {"exp(-dH)", {1, 0}},
      {"plaquette", {0.501, 0.002}},
      {"rectangle", {0.252, 0.002}},
      {"light condensate", {0.051, 0.005}},
      {"strange condensate", {0.232, 0.013}},
      {"Polyakov loop", {0.054, 0.011}}};
  for (const auto& entry : expected) {
    const Estimate found(series.at(entry.first));
    MESSAGE(entry.first, " = ", found.mean, " +- ", found.error);
    CHECK(std::abs(found.mean - entry.second.first) <
          4 * std::hypot(found.error, entry.second.second));
  }
}
