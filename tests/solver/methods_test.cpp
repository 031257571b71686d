// Every method, precision and form, against plain CG on the links as given.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/stout.h>
#include <latjit/options.h>
#include <latjit/solver/solve.h>

#include <cstdlib>

#include "tests/gauge/fixtures.h"

namespace {

using namespace latjit;
using namespace latjit::test;
using enum SolverMethod;
constexpr Precision kDouble = Precision::Double, kSingle = Precision::Single,
                    kHalf = Precision::Half;

const WilsonParams kClover{.mass = 0.05,
                           .cloverSpatial = 1.1,
                           .cloverTemporal = 1.3,
                           .anisotropy = {3, 1.5, 1.2},
                           .boundary = {{1, 1, 1, -1}}};
const bool kFull = std::getenv("LATJIT_FULL_TESTS") != nullptr;

struct Problem {
  explicit Problem(const WilsonParams& quark = kClover,
                   Preconditioning form = Preconditioning::EvenOdd)
      : system(wilsonSystem(u, quark, form)) {
    makeSolver(wilsonSystem(u, quark, Preconditioning::EvenOdd), {.linkReals = 18})(exact, b);
  }

  SolveResult check(const SolverParams& params) const {
    INFO("method ", int(params.method), ", precision ", int(params.precision), ", reals ",
         params.linkReals);
    LatticeFermion x;
    const SolveResult result = makeSolver(system, params)(x, b);
    CHECK(result.methodResidual <= params.tolerance);
    CHECK(distance(x, exact) < 1e-10);
    CHECK_FALSE(result.precisionRaised);
    return result;
  }

  /// As from a 32-bit file.
  static GaugeField roundedLinks() {
    GaugeField links = stoutSmear(startingField(GaugeStart::Disordered), {.rho = 0.1, .steps = 2});
    for (LatticeColorMatrix& link : links) link = LatticeColorMatrixF(link);
    return links;
  }

  GaugeField u = roundedLinks();
  LatticeFermion b = noise<LatticeFermion>();
  LinearSystem<LatticeFermion> system;
  LatticeFermion exact;
};

template <class Body>
void onSmallLattice(Body body) {
  onEachBackend({4, 4, 4, 8}, body);
}

TEST_CASE("every method finds the same solution in every precision") {
  onSmallLattice([] {
    const Problem problem;
    for (const SolverMethod method : {CG, BiCGStab, MR, GCR, FGMRES}) {
      const int iterations = problem.check({.method = method}).iterations;
      for (const Precision precision : {kSingle, kHalf}) {
        if (!kFull && precision == kSingle && method != CG) continue;
        const SolveResult mixed = problem.check({.method = method, .precision = precision});
        CHECK(mixed.reliableUpdates > 0);
        CHECK(mixed.iterations <= 1.3 * iterations);
      }
    }
  });
}

TEST_CASE("storage, gauge and the symmetric form change no solution") {
  onSmallLattice([] {
    const Problem problem;
    const int iterations = problem.check({}).iterations;
    CHECK(problem.check({.precision = kSingle, .temporalGauge = true}).iterations <=
          iterations + 3);
    problem.check({.precision = kHalf, .symmetric = true, .temporalGauge = kFull});
    if (!kFull) {
      MESSAGE("skipped: the rest needs LATJIT_FULL_TESTS");
      return;
    }
    problem.check({.linkReals = 8});
    problem.check({.method = BiCGStab, .precision = kHalf, .linkReals = 18, .symmetric = true});
    Problem(kClover, Preconditioning::SymmetricEvenOdd)
        .check({.method = GCR, .schwarz = SchwarzParams()});
    Problem(kClover, Preconditioning::None)
        .check({.method = GCR, .temporalGauge = true, .schwarz = SchwarzParams{.cycles = 2}});
  });
}

TEST_CASE("twisted and cut boundaries, and links outside SU(3), are compressed or left whole") {
  onSmallLattice([] {
    const WilsonParams twisted{.mass = 0.2, .boundary = {{1, 0, 1, -1}, {0.3, 0, 0, 0.7}}};
    Problem problem(twisted);
    CHECK(problem.check({.method = BiCGStab, .temporalGauge = true}).restarts <= 1);
    problem.u[1] *= 0.9;
    problem.system = wilsonSystem(problem.u, twisted, Preconditioning::EvenOdd);
    LatticeFermion x;
    CHECK(makeSolver(problem.system, {.method = BiCGStab})(x, problem.b).restarts == 0);
  });
}

TEST_CASE("the Schwarz procedure and deflation save iterations") {
  onSmallLattice([] {
    const Problem problem;
    const int plain = problem.check({.method = GCR}).iterations;
    const SchwarzParams additive{.block = {4, 4, 4, 4}, .steps = 4, .multiplicative = false};
    SchwarzParams alternating = additive;
    alternating.multiplicative = true;
    alternating.cycles = 2;
    const int few = problem.check({.method = GCR, .schwarz = additive}).iterations;
    const int fewer = problem
                          .check({.method = FGMRES,
                                  .schwarz = alternating,
                                  .krylovVectors = 5,
                                  .deflatedVectors = 2})
                          .iterations;
    CHECK(few < plain);
    CHECK(fewer < few);
  });
}

TEST_CASE("FGMRES deflates the small eigenvalues on which restarts stall") {
  onSmallLattice([] {
    const auto t = Layout::latticeCoordinate(3);
    const auto x = Layout::latticeCoordinate(0) + 4 * Layout::latticeCoordinate(1);
    const LatticeReal spectrum =
        where(t < 2, 1e-3 * LatticeReal(t + 1), 1 + 0.01 * LatticeReal(x + 16 * t));
    const LinearOperator<LatticeColorVector> op{
        [&](auto& out, const auto& in, Dagger) { out = spectrum * in; }};
    const auto b = noise<LatticeColorVector>();
    const auto iterations = [&](int deflated) {
      LatticeColorVector y;
      const SolveResult result = makeSolver(
          op,
          {.method = FGMRES, .tolerance = 1e-10, .krylovVectors = 7, .deflatedVectors = deflated})(
          y, b);
      CHECK(distance(y, LatticeColorVector(b / spectrum)) < 1e-7);
      return result.iterations;
    };
    CHECK(2 * iterations(2) < iterations(0));
  });
}

TEST_CASE("a member of a batch has the bits of a solve of its own") {
  onSmallLattice([] {
    const Problem problem;
    Batch<LatticeFermion> b(4);
    b[0] = problem.b;
    b[1] = where(Layout::latticeCoordinate(3) == 0, 1e-30 * problem.b, zero);
    b[2] = 0 * problem.b;
    b[3] = problem.b;
    b.setActive({0, 1, 2});
    for (const SolverMethod method : {CG, BiCGStab}) {
      const SolverParams params{.method = method, .precision = kHalf};
      Batch<LatticeFermion> x(4);
      const std::vector<SolveResult> results = makeBatchSolver(problem.system, params)(x, b);
      for (const int member : {0, 1, 2}) {
        LatticeFermion alone;
        CHECK(makeSolver(problem.system, params)(alone, b[member]).iterations ==
              results[member].iterations);
        CHECK(toDouble(norm2(alone - x[member])) == 0);
      }
      CHECK(toDouble(norm2(x[3])) == 0);
    }
  });
}

TEST_CASE("a guess is used, and one that has converged costs nothing") {
  onSmallLattice([] {
    const Problem problem;
    const auto solver = makeSolver(problem.system, {.tolerance = 1e-11, .useGuess = true});
    LatticeFermion x;
    const int fromZero = solver(x, problem.b).iterations;
    CHECK(solver(x, problem.b).iterations == 0);
    x += 1e-7 * problem.b;
    CHECK(solver(x, problem.b).iterations < 0.6 * fromZero);
    CHECK(distance(x, problem.exact) < 1e-9);
  });
}

TEST_CASE("shifted and normal equations are solved to their true residuals") {
  onSmallLattice([] {
    const Problem problem;
    const std::vector<double> shifts{0.3, 1e-3, 20};
    const auto residual = [&](const LatticeFermion& x, double shift) {
      LatticeFermion image(odd);
      normalOperator(problem.system.op, shift).apply(image, x, Dagger::No);
      LatticeFermion whole;
      whole[odd] = image;
      return distance(whole, problem.b, odd);
    };
    const auto normal = normalOperator(problem.system.op);
    LatticeFermion y(odd);
    const int alone = makeSolver(normal, {})(y, problem.b).iterations;
    for (const Precision precision : {kDouble, kSingle}) {
      std::vector<LatticeFermion> x;
      const SolveResult result = makeShiftedSolver(
          normal, {.precision = precision, .linkReals = precision == kDouble ? 18 : 12}, shifts)(
          x, problem.b);
      for (std::size_t i = 0; i < shifts.size(); ++i) CHECK(residual(x[i], shifts[i]) <= 1.01e-12);
      if (precision == kDouble) CHECK(result.iterations <= alone + 5);
    }
    makeSolver(normal, {.method = BiCGStab})(y, problem.b);
    CHECK(residual(y, 0) <= 1.01e-12);
    CHECK_THROWS_WITH_AS(makeShiftedSolver(problem.system.op, {}, shifts),
                         doctest::Contains("normalOperator"), Error);
  });
}

TEST_CASE("stagnation in low precision moves up a precision") {
  onSmallLattice([] {
    const auto b = noise<LatticeColorVector>();
    // In 16 bits the two fields are equal, and the operator has the wrong sign.
    const LatticeColorMatrix large = 1e6;
    const LatticeColorMatrix larger = 1e6 + 4;
    const LinearOperator<LatticeColorVector> op{
        [&](auto& out, const auto& in, Dagger) { out = (larger - large - 2) * in; }};
    LatticeColorVector x;
    CHECK(makeSolver(op, {.method = MR, .precision = kHalf})(x, b).precisionRaised);
    CHECK(distance(x, LatticeColorVector(b / 2)) < 1e-12);
  });
}

TEST_CASE("a tiny pool changes no bit") {
  onSmallLattice([] {
    const Problem problem;
    Options tiny = options();
    const Options usual = tiny;
    tiny.poolBytes = 9 * sizeof(Fermion) * defaultGeometry().localVolume() + (1 << 17);
    for (const SolverMethod method : {CG, BiCGStab, MR, GCR, FGMRES}) {
      SolverParams params{.method = method, .tolerance = 1e-4, .precision = kHalf};
      if (method == GCR)
        params.schwarz = {.block = {4, 4, 4, 4}, .steps = 4, .multiplicative = false};
      LatticeFermion roomy, cramped;
      makeSolver(problem.system, params)(roomy, problem.b);
      const std::int64_t spills = statistics().spills;
      setOptions(tiny);
      makeSolver(problem.system, params)(cramped, problem.b);
      setOptions(usual);
      CHECK(statistics().spills > spills);
      CHECK(toDouble(norm2(roomy - cramped)) == 0);
    }
  });
}

}  // namespace
