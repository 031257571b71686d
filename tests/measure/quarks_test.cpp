// Sources, smearing, displacements and sequential sources, by identities.
#include <latjit/fermion/wilson.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/source.h>
#include <latjit/measure/spin_matrices.h>
#include <latjit/measure/three_point.h>
#include <latjit/solver/solve.h>

#include <numbers>

#include "tests/gauge/fixtures.h"

using namespace latjit;
using namespace latjit::test;

namespace {

using Number = std::complex<double>;
using Quark = LatticePropagator;

const std::vector<int> kExtents{4, 2, 2, 4};
constexpr double kPi = std::numbers::pi;

bool near(Number a, Number b, double tolerance = 1e-11) {
  return std::abs(a - b) <= tolerance * std::abs(b);
}

Number numberOf(const Complex& z) { return {toDouble(real(z)), toDouble(imag(z))}; }

}  // namespace

TEST_CASE("walls and noise lie where they should, and noise leaves the generator alone") {
  onEachBackend(kExtents, [] {
    CHECK(sliceNorms(quarkSource(wallProfile({{3, 2}})), 3) == std::vector<double>{0, 0, 192, 0});
    CHECK(sliceNorms(quarkSource(wallProfile({{3, 2}, {0, 1}})), 0) ==
          std::vector<double>{0, 48, 0, 0});
    CHECK(near(numberOf(peekSite(planeWaveProfile({1, 0, 0, 2}, {1, 0, 0, 0}), {2, 1, 0, 1})),
               {0, -1}));

    const LatticeComplex z2 = z2NoiseProfile(5);
    const LatticeComplex z3 = zNNoiseProfile(3, 5);
    CHECK(toDouble(norm2(z2 * z2 * z2 * z2 + 1) + norm2(z3 * z3 * z3 - 1)) < 1e-26);
    CHECK(toDouble(norm2(sum(z2)) + norm2(sum(z3))) < 64 * 10);
    CHECK(toDouble(norm2(z2 - z2NoiseProfile(5))) == 0);
    CHECK_THROWS_AS(zNNoiseProfile(0, 5), Error);
    CHECK_THROWS_AS(wallProfile({{1, 2}}), Error);
    Seed state;
    RNG::savern(state);
    CHECK(state == Seed(11));

    const auto s = noise<Quark>();
    const Propagator slice = sum(s, slicesAlong(0)[3]);
    CHECK(toDouble(norm2(peekSite(wallSink(s, 0), {3, 1, 0, 2}) - slice)) == 0);
  });
}

TEST_CASE("on unit links, smearing and derivatives multiply a plane wave by their symbols") {
  onEachBackend({6, 8, 4, 2}, [] {
    const GaugeField u = startingField(GaugeStart::Unit);
    const Quark wave = quarkSource(planeWaveProfile({1, 1, 1, 1}, {}));
    const std::array p{2 * kPi / 6, 2 * kPi / 8, 2 * kPi / 4};
    const double k = 2 * (std::cos(p[0]) + std::cos(p[1]) + std::cos(p[2]));
    using enum QuarkSmearing::Kind;
    const auto check = [&](const Quark& found, const SpinMatrix& symbol) {
      CHECK(toDouble(norm2(found - symbol * wave) / norm2(wave)) < 1e-26);
    };
    check(smearQuark(u, wave, {Gaussian, 1.5, 5}), std::pow(1 + 2.25 * (k - 6) / 20, 5));
    check(smearQuark(u, wave, {Gaussian, 1.5, 5, 4}), std::pow(1 + 2.25 * (k - 2 - 8) / 20, 5));
    check(smearQuark(u, wave, {Jacobi, 0.2, 3}), (1 - std::pow(0.2 * k, 4)) / (1 - 0.2 * k));

    const auto nabla = [&](int j) -> SpinMatrix { return timesI(SpinMatrix(2 * std::sin(p[j]))); };
    const auto g = [](int j) { return spinMatrix(1 << j); };
    const auto derivative = [&](const char* name, int d) {
      return displaceQuark(u, wave, {1, d, name});
    };
    const SpinMatrix x = nabla(0), y = nabla(1), z = nabla(2), g5 = spinMatrix(15);
    check(derivative("NABLA", 1), y);
    check(derivative("D", 0), 2 * y * z);
    check(derivative("B", 2), 0);
    check(derivative("LAP", 0), x * x + y * y + z * z);
    check(derivative("E", 1), (2 * z * z - x * x - y * y) / std::sqrt(6));
    check(derivative("RHOxNABLA_T1", 0), g(1) * z - g(2) * y);
    check(derivative("A1xNABLA_E", 0), g5 * (g(0) * x - g(1) * y) / std::sqrt(2));
    check(derivative("B1xD_T1", 2), 2 * g(3) * g5 * (g(0) * x * z + g(1) * y * z));
    check(shapeSource(u, wave, {{}, {1, 1, "NABLA"}}), -y);
    CHECK_THROWS_AS(derivative("E", 2), Error);
    CHECK_THROWS_AS(derivative("RHOxNABLA_T1", 3), Error);
    CHECK_THROWS_AS(derivative("CURL", 0), Error);
    CHECK_THROWS_AS(smearQuark(u, wave, {Gaussian, 1, -1}), Error);
  });
}

TEST_CASE("every shape is gauge covariant, and a source's shortcut changes nothing") {
  onEachBackend(kExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const Rotation rotation;
    const GaugeField rotated = rotation(u);
    const auto s = noise<Quark>();
    const QuarkSmearing smearing{.width = 1, .steps = 2};
    CHECK(derivativeNames().size() == 34);
    for (const std::string_view name : derivativeNames()) {
      const QuarkShape shape{smearing, {1, derivativeComponents(name) - 1, std::string(name)}};
      CHECK(distance<Quark>(shapeSink(rotated, rotation.g * s, shape),
                            rotation.g * shapeSink(u, s, shape)) < 1e-13);
    }
    CHECK(distance<Quark>(
              displaceQuark(u, s, {1, 3, "PIONxNABLA_T1"}),
              Gamma(15) * (displaceQuark(u, s, {1, 3}) - displaceQuark(u, s, {-1, 3}))) < 1e-14);
    CHECK(distance(displaceQuark(u, displaceQuark(u, s, {3, 0}), {-3, 0}), s) < 1e-14);
    for (const bool smearFirst : {false, true}) {
      const QuarkShape shape{smearing, {2, 0}, smearFirst};
      CHECK(distance(quarkSource(pointProfile({1, 0, 1, 2}), u, shape),
                     shapeSource(u, pointSource({1, 0, 1, 2}), shape)) < 1e-14);
    }
  });
}

TEST_CASE("a baryon's sequential source is its gradient, for any spin matrices") {
  onEachBackend(kExtents, [] {
    const auto l = noise<Quark>(), h = noise<Quark>(), step = noise<Quark>();
    const HadronSink sink{1, {}, 0, {3, 0, 1, 0}};
    const MomentumProjector projector({0, false, 0, sink.origin});
    for (const auto kind : {BaryonOperator::Kind::Nucleon, BaryonOperator::Kind::Delta}) {
      const BaryonOperator baryon{kind, 0.3 + spinMatrix(9), spinMatrix(5) + 0.7 * spinMatrix(3)};
      const auto twoPoint = [&](const Quark& doubled, const Quark& single) {
        return baryonCorrelator(doubled, single, baryon, projector)[0][2];
      };
      const auto along = [&](BaryonFlavour struck) {
        const Quark source = baryonSequentialSource(l, h, baryon, struck, sink, -1);
        return -numberOf(innerProduct(source, Gamma(15) * step * Gamma(15)));
      };
      // It is quadratic in l and linear in h, so these differences are exact.
      CHECK(near(along(BaryonFlavour::Doubled),
                 (twoPoint(l + step, h) - twoPoint(l - step, h)) / 2.0));
      CHECK(near(along(BaryonFlavour::Single), twoPoint(l, step)));
    }
  });
}

TEST_CASE("the conserved charge steps by the two-point function at the sink") {
  onEachBackend(kExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const WilsonParams action{.mass = 0.4, .boundary = {{1, 1, 1, -1}, {0, 0, 0, 0.3}}};
    const auto solver = makeSolver(wilsonSystem(u, action, Preconditioning::EvenOdd), {});
    const Quark s = solvePropagator(solver, pointSource({})).field;
    const Quark sequential = solvePropagator(solver, mesonSequentialSource(s, 15, {2})).field;
    const MomentumProjector projector({});
    const Number pion = mesonCorrelators(s, s, projector)[15][0][2];
    CHECK(near(closeAtSource(sequential, 15, {}), pion, 1e-7));

    const ThreePointFunctions functions =
        threePointFunctions(withBoundary(u, action.boundary), s, sequential, 15, projector);
    const std::vector<Number>& charge = functions.pointSplit[8][0];
    CHECK(near(charge[0], charge[1], 1e-7));
    CHECK(near(charge[3], charge[2], 1e-7));  // across the boundary
    CHECK(near(charge[1] - charge[2], pion, 1e-7));
    CHECK(functions.pointSplit[3].empty());
    CHECK_THROWS_AS(mesonSequentialSource(s, 15, {4}), Error);
  });
}
