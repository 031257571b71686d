// Domain-wall quarks against their free propagator, Zolotarev's theorem and the Ward identity.
#include <latjit/measure/domain_wall.h>
#include <latjit/measure/source.h>
#include <latjit/solver/deflation.h>
#include <latjit/solver/solve.h>

#include <complex>
#include <numbers>

#include "tests/gauge/fixtures.h"

namespace latjit::test {
namespace {

const std::vector kExtents{4, 2, 2, 8};
constexpr int kLayers = 4;

DomainWallParams wallsOf(const WallCoefficients& coefficients) {
  return {0.3, 1.4, coefficients, {}, {.factors = {1, 1, 1, -1}}};
}

/// The approximation of the sign function.
double signOf(const WallCoefficients& walls, double x) {
  double rho = 1;
  for (int s = 0; s < walls.layers(); ++s) {
    const double scaled = (walls.b[s] + walls.c[s]) * x;
    rho *= (1 - scaled) / (1 + scaled);
  }
  return (1 - rho) / (1 + rho);
}

TEST_CASE("Zolotarev's coefficients miss 1 equally on either side, as often as is possible") {
  for (const int layers : {2, 5, 12}) {
    const WallCoefficients walls = zolotarevCoefficients(layers, 1, 0, 0.01, 7);
    const auto error = [&](int k) { return signOf(walls, 0.01 * std::pow(700, k / 20000.0)) - 1; };
    std::vector extremes{error(0), error(20000)};
    for (int k = 1; k < 20000; ++k) {
      if ((error(k) - error(k - 1)) * (error(k + 1) - error(k)) < 0) extremes.push_back(error(k));
    }
    CHECK(std::ssize(extremes) == layers + 1);
    for (const double extreme : extremes) CHECK(std::abs(extreme / error(0)) == doctest::Approx(1));
  }
  CHECK_THROWS_WITH_AS(zolotarevCoefficients(4, 1, 0, 2, 1), doctest::Contains("range"), Error);
  CHECK_THROWS_WITH_AS(moebiusCoefficients(1), doctest::Contains("2 to 64 layers"), Error);
  CHECK_THROWS_WITH_AS(domainWallFermions(wallsOf(moebiusCoefficients(4, 1, -1))),
                       doctest::Contains("b + c"), Error);
}

// On a plane wave W is a complex number, in which i stands for i g.sin p / |sin p|.
TEST_CASE("a free propagator has its form in momentum space") {
  onEachBackend(kExtents, [] {
    const GaugeField u = startingField(GaugeStart::Unit);
    const std::array p{std::numbers::pi / 2, 0.0, 0.0, 3 * std::numbers::pi / 8};
    const auto angle = p[0] * LatticeReal(Layout::latticeCoordinate(0)) +
                       p[3] * LatticeReal(Layout::latticeCoordinate(3));
    const LatticeFermion wave =
        cmplx(cos(angle), sin(angle)) * peekSite(noise<LatticeFermion>(), {0, 0, 0, 0});
    const double sine = std::hypot(std::sin(p[0]), std::sin(p[3]));
    const LatticeFermion turned =
        timesI(std::sin(p[0]) * (Gamma(1) * wave) + std::sin(p[3]) * (Gamma(8) * wave)) / sine;

    for (const WallCoefficients& walls :
         {moebiusCoefficients(kLayers), moebiusCoefficients(kLayers, 1.5, 0.5),
          zolotarevCoefficients(kLayers, 1.2, 0.4, 0.2, 3)}) {
      const DomainWallParams params = wallsOf(walls);
      const std::complex w(2 - std::cos(p[0]) - std::cos(p[3]) - params.height, sine);
      const std::complex kernel = w / (2.0 + (walls.b[0] - walls.c[0]) * w);
      const std::complex sign = std::polar(signOf(walls, std::abs(kernel)), std::arg(kernel));
      const double m = params.mass;
      const std::complex s = (2.0 / (1 + m + (1 - m) * sign) - 1.0) / (1 - m);
      LatticeFermion x;
      makeSolver(fermionSystem(u, domainWallFermions(params), Preconditioning::EvenOdd), {})(x,
                                                                                             wave);
      CHECK(distance<LatticeFermion>(x, s.real() * wave + s.imag() * turned) < 1e-10);
    }
  });
}

TEST_CASE("the axial Ward identity holds on each slice away from the source") {
  onEachBackend(kExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    DomainWallParams shamir = wallsOf(moebiusCoefficients(kLayers));
    shamir.anisotropy = {3, 2.0, 1.5};
    for (const DomainWallParams& params :
         {shamir, wallsOf(moebiusCoefficients(kLayers, 1.5, 0.5))}) {
      const WallCorrelators c =
          solveWallPropagator(u, params, Preconditioning::EvenOdd, krylov({.tolerance = 1e-14}),
                              pointSource({0, 0, 0, 0}))
              .correlators;
      for (int t = 1; t < kExtents[3]; ++t) {
        const double ratio = (c.conservedAxial[t] - c.conservedAxial[t - 1]) /
                             (2 * params.mass * c.pseudoscalar[t] + 2 * c.midpoint[t]);
        CHECK(ratio == doctest::Approx(1).epsilon(1e-9));
      }
    }
  });
}

TEST_CASE("16 bits and deflation reach the same solution, and multigrid is refused") {
  onEachBackend(kExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const FermionAction action =
        domainWallFermions(wallsOf(moebiusCoefficients(kLayers, 1.5, 0.5)));
    const Operator n = fermionSystem(u, action, Preconditioning::EvenOdd, action.type).op;
    AnyField x = n.domain.vector();
    gaussian(x, odd);
    const AnyField b = n(x);
    const auto iterationsOf = [&](const AnySolver& solver) {
      AnyField found = n.domain.vector();
      const SolveResult result = solver(found, b)[0];
      CHECK(distance(found, x, odd) < 1e-9);
      CHECK_FALSE(result.precisionRaised);
      return result.iterations;
    };
    CHECK_THROWS_WITH_AS(iterationsOf(krylov({.method = SolverMethod::Multigrid})(n)),
                         doctest::Contains("domain-wall"), Error);
    iterationsOf(krylov({.precision = Precision::Half})(n));
    const AnySolver plain = krylov({})(n);
    const Eigenpairs<AnyField> modes = lowestEigenpairs(normalOperator(n), {.count = 32});
    CHECK(iterationsOf(deflate(plain, n, modes, Deflated::NormalEquations)) < iterationsOf(plain));
  });
}

}  // namespace
}  // namespace latjit::test
