// A heavy quark far from its source, against the hopping expansion, which converges on each slice.
#include <latjit/fermion/staggered.h>
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/stout.h>
#include <latjit/solver/solve.h>

#include <cstdlib>

#include "tests/gauge/fixtures.h"

namespace {

using namespace latjit;
using namespace latjit::test;
using enum SolverMethod;

constexpr int kLength = 96;
const bool kAllMethods = std::getenv("LATJIT_FULL_TESTS") != nullptr;

template <class Field>
struct Tail {
  /// M is `diagonal` plus a smaller hop.
  Tail(const LinearOperator<Field>& m, double diagonal, int direction = 3) : direction(direction) {
    b = where(Layout::latticeCoordinate(direction) == 0, noise<Field>(), zero);
    Field image;
    for (int term = 0; term < 500; ++term) {
      m.apply(image, exact, Dagger::No);
      exact += (b - image) / diagonal;
    }
  }

  /// The largest relative error of a slice.
  double errorOf(const Field& x) const {
    const Set slices = slicesAlong(direction);
    const auto errors = sumMulti(localNorm2(x - exact), slices);
    const auto sizes = sumMulti(localNorm2(exact), slices);
    REQUIRE(toDouble(sizes[kLength / 2] / sizes[0]) < 1e-40);
    double worst = 0;
    for (int t = 0; t < kLength; ++t) worst = std::max(worst, toDouble(errors[t] / sizes[t]));
    return std::sqrt(worst);
  }

  double errorOf(const LinearSystem<Field>& system, const SolverParams& params) const {
    Field x;
    CHECK_FALSE(makeSolver(system, params)(x, b).precisionRaised);
    return errorOf(x);
  }

  int direction;
  Field b;
  Field exact;
};

const WilsonParams kHeavy{.mass = 1.5, .boundary = {{1, 1, 1, -1}}};

GaugeField roughLinks() { return stoutSmear(startingField(GaugeStart::Disordered), {.rho = 0.1}); }

TEST_CASE("a tolerance below the rounding floor converges the far slices, in every precision") {
  onEachBackend({2, 2, 2, kLength}, [] {
    const GaugeField u = roughLinks();
    const Tail tail(wilsonSystem(u, kHeavy, Preconditioning::None).op, 5.5);
    const auto system = wilsonSystem(u, kHeavy, Preconditioning::EvenOdd);
    for (const SolverMethod method : {CG, BiCGStab, MR, GCR, FGMRES}) {
      for (const Precision precision : {Precision::Double, Precision::Single, Precision::Half}) {
        if (!kAllMethods && precision == Precision::Single) continue;
        INFO("method ", int(method), ", precision ", int(precision));
        CHECK(tail.errorOf(system, {.method = method,
                                    .tolerance = 1e-60,
                                    .precision = precision,
                                    .sliceTolerance = 1}) < 1e-9);
      }
    }
    CHECK(tail.errorOf(system, {.sliceTolerance = 1}) > 0.1);
  });
}

TEST_CASE("by default every slice converges, along any direction") {
  for (const int direction : {3, 0}) {
    std::vector<int> extents(Nd, 2);
    extents[direction] = kLength;
    onEachBackend(extents, [direction] {
      const GaugeField u = roughLinks();
      const Tail tail(wilsonSystem(u, kHeavy, Preconditioning::None).op, 5.5, direction);
      const auto system = wilsonSystem(u, kHeavy, Preconditioning::EvenOdd);
      SolverParams params;
      if (direction != 3) params.sliceDirection = direction;
      CHECK(tail.errorOf(system, params) < 1e-7);
      params.precision = Precision::Half;
      params.sliceTolerance = 1e-12;
      CHECK(tail.errorOf(system, params) < 1e-11);
    });
  }
}

TEST_CASE("so does that of a staggered quark, for each shift too") {
  onEachBackend({2, 2, 2, kLength}, [] {
    const auto d = staggeredHopping(roughLinks(), {StaggeredAction::Naive});
    const Tail tail(staggeredOperator(d, 4), 4);
    const auto system = staggeredSystem(d, 4);
    CHECK(tail.errorOf(system, {.precision = Precision::Single}) < 1e-7);
    std::vector<LatticeColorVector> y;
    makeShiftedSolver(staggeredEvenOperator(d, 3), {}, {0, 7})(y, system.prepare(tail.b));
    CHECK(tail.errorOf(system.reconstruct(y[1], tail.b)) < 1e-7);
  });
}

TEST_CASE("slices on which the solution vanishes are no obstacle") {
  onEachBackend({2, 2, 2, kLength}, [] {
    const LinearOperator<LatticeComplex> local{
        [](auto& out, const auto& in, Dagger) { out = 3 * in + shift(in, FORWARD, 0); }};
    const LatticeComplex b = where(Layout::latticeCoordinate(3) < 2, noise<LatticeComplex>(), zero);
    auto x = noise<LatticeComplex>();
    makeSolver(local, {.method = BiCGStab, .useGuess = true})(x, b);
    CHECK(distance<LatticeComplex>(3 * x + shift(x, FORWARD, 0), b) < 1e-12);
  });
}

}  // namespace
