#include <latjit/fermion/wilson.h>
#include <latjit/io/gauge_file.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/source.h>
#include <latjit/solver/solve.h>

#include <filesystem>
#include <numbers>

#include "tests/gauge/fixtures.h"

using namespace latjit;
using namespace latjit::test;

namespace {

using Number = std::complex<double>;

const std::vector<int> kExtents{4, 2, 2, 4};

bool near(Number a, Number b) { return std::abs(a - b) <= 1e-11 * (1 + std::abs(b)); }
SpinMatrix gammaMatrix(int n) { return Gamma(n) * SpinMatrix(1); }

void checkEqual(const std::vector<Correlator>& a, const std::vector<Correlator>& b) {
  for (std::size_t n = 0; n < a.size(); ++n) {
    for (std::size_t t = 0; t < a[n][0].size(); ++t) CHECK(near(a[n][0][t], b[n][0][t]));
  }
}

Solver<LatticeFermion> solverFor(const GaugeField& u, double mass, double clover) {
  const WilsonParams params{mass, clover, clover, {}, {{1, 1, 1, -1}}};
  return makeSolver(wilsonSystem(u, params, Preconditioning::EvenOdd), {.linkReals = 18});
}

/// X(a; b, c) and Y(a; b, c), with every index written out.
std::pair<Number, Number> plainContraction(const Propagator& ra, const Propagator& bs,
                                           const Propagator& sc) {
  const auto at = [](const Propagator& q, int alpha, int beta, int i, int j) {
    const auto& z = q.elem().elem(alpha, beta).elem(i % 3, j % 3);
    return Number(z.real(), z.imag());
  };
  Number x, y;
  for (int spins = 0; spins < 64; ++spins) {
    const int alpha = spins % 4, beta = spins / 4 % 4, rho = spins / 16;
    for (int colours = 0; colours < 36; ++colours) {
      // (k + d, k + 2 d, k) is an even permutation for d = 1 and an odd one for d = 2.
      const int k = colours % 3, d = 1 + colours / 3 % 2;
      const int l = colours / 6 % 3, e = 1 + colours / 18;
      const Number b = (d == e ? 1.0 : -1.0) * at(bs, rho, alpha, k + d, l + e);
      x += at(ra, beta, beta, k, l) * b * at(sc, rho, alpha, k + 2 * d, l + 2 * e);
      y += at(ra, beta, alpha, k, l) * b * at(sc, rho, beta, k + 2 * d, l + 2 * e);
    }
  }
  return {x, y};
}

}  // namespace

TEST_CASE("momenta have Chroma's order and phases") {
  onEachBackend(kExtents, [] {
    CHECK(MomentumProjector({4, true}).momenta() ==
          std::vector<Momentum>{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {1, 1, 0}, {1, 1, 1}});
    LatticeComplex c(defaultGeometry());
    pokeSite(c, Complex(1), {1, 0, 0, 3});
    const MomentumProjector projector({1, false, 0, {2, 0, 0, 2}});
    CHECK(projector.momenta()[6] == Momentum{0, 0, 1});
    CHECK(near(projector.project(c)[6][3], {0, 1}));
    CHECK(near(MomentumProjector({1, true}).project(c)[1][3], 4.0 / 6));
    CHECK_THROWS_AS(MomentumProjector({-1}), Error);
    CHECK_THROWS_AS(pointSource({0, 2, 0, 0}), Error);
  });
}

TEST_CASE("the free propagator is the momentum-space formula") {
  onEachBackend(kExtents, [] {
    const auto solver = solverFor(startingField(GaugeStart::Unit), 0.3, 1);
    const LatticePropagator source = pointSource({1, 0, 0, 0});
    const LatticePropagator s = solvePropagator(solver, source).field;
    const std::array<int, Nd> apart{1, 1, 0, 3};
    SpinMatrix expected;
    for (int mode = 0; mode < 64; ++mode) {
      SpinMatrix slash;
      double mass = 0.3, sines = 0, angle = 0;
      for (int mu = 0, rest = mode; mu < Nd; rest /= kExtents[mu++]) {
        const int halfWaves = 2 * (rest % kExtents[mu]) + (mu == 3 ? 1 : 0);
        const double p = std::numbers::pi * halfWaves / kExtents[mu];
        slash += std::sin(p) * gammaMatrix(1 << mu);
        mass += 1 - std::cos(p);
        sines += std::sin(p) * std::sin(p);
        angle += p * apart[mu];
      }
      expected += cmplx(cos(Real(angle)), sin(Real(angle))) * (mass - timesI(slash)) /
                  (64 * (mass * mass + sines));
    }
    CHECK(toDouble(norm2(peekSite(s, {2, 1, 0, 3}) - expected)) < 1e-22);

    const LatticePropagator upper = chiralProjectPlus(SpinMatrix(1)) * (1 - gammaMatrix(8));
    const LatticePropagator lower = chiralProjectMinus(SpinMatrix(1)) * (1 + gammaMatrix(8));
    CHECK(distance<LatticePropagator>(solvePropagator(solver, source, QuarkSpins::Upper).field,
                                      s * upper) < 1e-14);
    CHECK(distance<LatticePropagator>(solvePropagator(solver, source, QuarkSpins::Lower).field,
                                      s * lower) < 1e-14);
  });
}

TEST_CASE("mesons and currents are their traces, and all correlators are gauge invariant") {
  onEachBackend(kExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto s1 = noise<LatticePropagator>();
    const auto s2 = noise<LatticePropagator>();
    const MomentumProjector projector({});
    const auto loop = [&](const LatticePropagator& q1, const LatticePropagator& q2,
                          const SpinMatrix& a, const SpinMatrix& b) {
      return projector.project(trace(adj(Gamma(15) * q2 * Gamma(15)) * a * q1 * b))[0][2];
    };
    const auto mesons = mesonCorrelators(s1, s2, projector);
    for (int n = 0; n < 16; ++n) {
      CHECK(near(mesons[n][0][2], loop(s1, s2, gammaMatrix(n), gammaMatrix(n))));
    }
    CHECK(near(mesonCorrelators(s1, s1, projector)[15][0][1], sliceNorms(s1, 3)[1]));

    const auto currents = currentCorrelators(u, s1, s2, projector);
    const auto hop = [&](const LatticePropagator& s, int mu) {
      return u[mu] * shift(s, FORWARD, mu);
    };
    const SpinMatrix g = gammaMatrix(2), g5 = gammaMatrix(15), g7 = gammaMatrix(7);
    CHECK(near(currents.vector[4][2],
               real(loop(s1, hop(s2, 1), 1 + g, g) - loop(hop(s1, 1), s2, 1 - g, g)) / 2));
    CHECK(near(currents.vector[7][2], -real(loop(s1, s2, g * gammaMatrix(8), g))));
    CHECK(near(currents.axial[0][2],
               -real(loop(hop(s1, 3), s2, g7, g5) + loop(s1, hop(s2, 3), g7, g5)) / 2));

    const Rotation rotation;
    const LatticePropagator r1 = rotation.g * s1;
    const LatticePropagator r2 = rotation.g * s2;
    checkEqual(mesonCorrelators(r1, r2, projector), mesons);
    checkEqual(baryonCorrelators(r1, r2, projector, {}), baryonCorrelators(s1, s2, projector, {}));
  });
}

TEST_CASE("baryons equal a plain contraction at a site across the boundary") {
  onEachBackend(kExtents, [] {
    Propagator l, h;
    gaussian(l);
    gaussian(h);
    LatticePropagator s1(defaultGeometry()), s2(defaultGeometry());
    pokeSite(s1, l, {1, 1, 0, 0});
    pokeSite(s2, h, {1, 1, 0, 0});
    const auto baryons = baryonCorrelators(s1, s2, MomentumProjector({.origin = {0, 0, 0, 3}}), {});

    const SpinMatrix r = 0.5 * (1 + gammaMatrix(8)) * (1 - timesI(gammaMatrix(3)));
    SpinMatrix s = gammaMatrix(10) * gammaMatrix(15);
    const auto term = [&](const Propagator& a, const Propagator& b, const Propagator& c, double x,
                          double y) {
      const auto [first, second] = plainContraction(r * a, b * s, s * c);
      return x * first + y * second;
    };
    CHECK(near(-baryons[0][0][1], term(l, h, l, 1, 1)));
    CHECK(near(-baryons[1][0][1], term(h, l, l, 1, 1) + term(l, l, h, 0, 1)));
    s = 0.5 * gammaMatrix(10) * (gammaMatrix(2) + timesI(gammaMatrix(1)));
    CHECK(near(-baryons[2][0][1], term(l, h, l, 2, 2) + term(l, l, h, 0, 2) + term(h, l, l, 1, 2)));
  });
}

TEST_CASE("the shortcuts for equal quarks and for time reversal change nothing") {
  onEachBackend(kExtents, [] {
    const auto s = noise<LatticePropagator>();
    const MomentumProjector projector({.origin = {0, 0, 0, 1}});
    auto expected = baryonCorrelators(s, LatticePropagator(s), projector, {-1, false});
    checkEqual(baryonCorrelators(s, s, projector, {-1, false}), expected);

    const LatticePropagator flipped = -(Gamma(7) * s * Gamma(7));
    const auto reversed = baryonCorrelators(flipped, flipped, projector, {1, false});
    for (std::size_t n = 0; n < expected.size(); ++n) {
      for (int t = 0; t < 4; ++t) {
        Number& value = expected[n][0][t];
        value = 0.5 * value + (t > 1 ? -0.5 : 0.5) * reversed[n][0][(4 - t) % 4];
      }
    }
    checkEqual(baryonCorrelators(s, s, projector, {-1, true}), expected);
  });
}

const std::string kSample = LATJIT_SHARED_DIR "/gauge/milc_be_4x4x4x8.lat";

TEST_CASE("a clover propagator has Chroma's norm and iteration count" *
          doctest::skip(!std::filesystem::exists(kSample))) {
  onEachBackend({4, 4, 4, 8}, [] {
    const auto file = readGaugeLinks<double>(readGaugeHeader(kSample));
    GaugeField u(Nd);
    for (int mu = 0; mu < Nd; ++mu) importField(u[mu], file.links[mu]);
    const auto quark = solvePropagator(solverFor(u, massFromKappa(0.125), 1.5), pointSource({}));
    int iterations = 0;
    for (const ColumnSolve& column : quark.columns) iterations += column.result.iterations;
    CHECK(iterations == 1184 + Ns * Nc);  // each solve runs one iteration ahead
    CHECK(near(sliceNorms(quark.field, 3)[0], 1.05529292380036));
  });
}
