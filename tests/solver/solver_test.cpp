#include <latjit/fermion/wilson.h>
#include <latjit/solver/solve.h>

#include "tests/gauge/fixtures.h"

using namespace latjit;
using namespace latjit::test;

namespace {

const WilsonParams kWilson{.mass = 0.1, .boundary = {{1, 1, 1, -1}}};

/// Runs the body with each method and a rough field.
template <class Body>
void withEachMethod(Body body) {
  onEachBackend({4, 4, 4, 4}, [&] {
    for (const SolverMethod method : {SolverMethod::CG, SolverMethod::BiCGStab}) {
      CAPTURE(method);
      body(method, startingField(GaugeStart::Disordered));
    }
  });
}

LatticeFermion pointColumn(int x) {
  Fermion unit;
  unit.words()[0] = 1;
  LatticeFermion b(defaultGeometry());
  return pokeSite(b, unit, {x, 0, 0, 0});
}

}  // namespace

TEST_CASE("both preconditionings give one solution, for a source of either parity") {
  withEachMethod([](SolverMethod method, const GaugeField& u) {
    const auto whole = wilsonSystem(u, kWilson, Preconditioning::None);
    const auto halved = wilsonSystem(u, kWilson, Preconditioning::EvenOdd);
    for (const LatticeFermion& b : {pointColumn(0), pointColumn(1)}) {
      Seed before, after;
      RNG::savern(before);
      LatticeFermion x, y, image;
      const SolveResult result = makeSolver(whole, {method})(x, b);
      RNG::savern(after);
      CHECK(before == after);
      CHECK(result.methodResidual <= 1e-12);
      CHECK(!result.atRoundingFloor);
      // BiCGStab breaks down on a point source, since (1 - g)(1 + g) = 0.
      CHECK((result.restarts > 0) == (method == SolverMethod::BiCGStab));
      whole.op.apply(image, x, Dagger::No);
      CHECK(distance(image, b) < 1e-11);
      makeSolver(halved, {method})(y, b);
      CHECK(distance(x, y) < 1e-11);
    }
  });
}

TEST_CASE("the size of a source does not matter, in single precision") {
  withEachMethod([](SolverMethod method, const GaugeField& u) {
    const auto solver = makeSolver(
        wilsonSystem<LatticeFermionF>(u, kWilson, Preconditioning::EvenOdd), {method, 1e-5});
    const auto b = noise<LatticeFermionF>();
    LatticeFermionF x, y;
    const int iterations = solver(x, b).iterations;
    for (const double scale : {0x1p-60, 0x1p60}) {
      CHECK(solver(y, scale * b).iterations == iterations);
      CHECK(distance<LatticeFermionF>(1 / scale * y, x) == 0);
    }
    CHECK(solver(y, LatticeFermionF()).iterations == 0);
    CHECK(toDouble(norm2(y)) == 0);
  });
}

TEST_CASE(
    "a tolerance below the rounding floor is met by the recursion, and excuses the recomputed "
    "residual") {
  withEachMethod([](SolverMethod method, const GaugeField& u) {
    const auto system = wilsonSystem(u, kWilson, Preconditioning::EvenOdd);
    LatticeFermion x;
    const SolveResult result = makeSolver(system, {method, 1e-30})(x, noise<LatticeFermion>());
    CHECK(result.atRoundingFloor);
    CHECK(result.residual < 5e-15);
  });
}

TEST_CASE("failures are errors that leave the solution alone") {
  withEachMethod([](SolverMethod method, GaugeField u) {
    const auto fails = [&](const WilsonParams& params, int limit, const char* cause) {
      const auto system = wilsonSystem(u, params, Preconditioning::EvenOdd);
      LatticeFermion x;
      CHECK_THROWS_WITH_AS(makeSolver(system, {method, 1e-12, limit})(x, noise<LatticeFermion>()),
                           doctest::Contains(cause), Error);
      CHECK(toDouble(norm2(x)) == 0);
    };
    fails(kWilson, 3, "limit of 3 iterations");
    fails(kWilson, 0, "at least one iteration");
    pokeSite(u[2], ColorMatrix(std::nan("")), {1, 2, 1, 3});
    fails(kWilson, 1000, "NaN");
    u = startingField(GaugeStart::Unit);
    fails({.mass = 0}, 1000, "Residuals by iteration");  // a periodic massless quark has zero modes
  });
}

TEST_CASE("a backup solver takes over") {
  withEachMethod([](SolverMethod method, const GaugeField& u) {
    const auto system = wilsonSystem(u, kWilson, Preconditioning::EvenOdd);
    LatticeFermion x;
    const SolverParams params{
        .method = method, .maxIterations = 3, .backup = std::make_shared<SolverParams>()};
    CHECK(makeSolver(system, params)(x, noise<LatticeFermion>()).methodResidual <= 1e-12);
  });
}

TEST_CASE("an operator that is less accurate than its fields stagnates") {
  withEachMethod([](SolverMethod method, const GaugeField& /*u*/) {
    const auto rounded = [](LatticeFermion& out, const LatticeFermion& in, Dagger /*dagger*/) {
      out = LatticeFermionF(1.1 * in);
    };
    LatticeFermion x;
    CHECK_THROWS_WITH_AS(
        makeSolver(LinearOperator<LatticeFermion>{rounded}, {method})(x, noise<LatticeFermion>()),
        doctest::Contains("stagnated"), Error);
  });
}
