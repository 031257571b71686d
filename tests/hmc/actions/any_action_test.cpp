// What every `FermionAction` gets, on the library's and on one with no symmetry.
#include <latjit/fermion/hopping.h>
#include <latjit/fermion/klein_gordon.h>
#include <latjit/fermion/staggered.h>
#include <latjit/gauge/stout.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/measure/propagator.h>
#include <latjit/solver/solve.h>

#include <numeric>

#include "tests/hmc/actions/any_action.h"

namespace {

using namespace latjit;
using namespace latjit::test;

/// A twisted mass and a chemical potential, on smeared links: M^dagger is not g5 M g5.
FermionAction lopsided() {
  const auto formulas = [](const QuarkLinks& u) -> Stencil {
    const auto factor = [](bool inverse) {
      return [inverse](const AnyExpr& x, Dagger dagger) {
        const double twist = (dagger == Dagger::Yes) != inverse ? -0.7 : 0.7;
        return (inverse ? 1 / (4.3 * 4.3 + 0.49) : 1) * (4.3 * x + twist * timesI(Gamma(15) * x));
      };
    };
    const auto hop = [u](const AnyExpr& x, Dagger dagger) {
      return -0.5 * wilsonHopping(u, x, dagger) +
             0.1 * (dagger == Dagger::No ? u.forward(x, 3) : u.backward(x, 3));
    };
    return {hop, factor(false), factor(true)};
  };
  return {.formulas = formulas,
          .boundary = {{1, 1, 1, -1}, {0.3, 0, 0, 0}},
          .smearing = [](const GaugeField& u) { return stoutSmear(u, {.rho = 0.1}); }};
}

template <class Body>
void withEachAction(Body body) {
  onEachBackend(kSmallLattice, [&] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    body(lopsided(), u);
    body(staggeredFermions(0.4, {StaggeredAction::Naive}), u);
  });
}

TEST_CASE("an even-odd propagator in 16 bits inverts the whole operator") {
  withEachAction([](const FermionAction& action, const GaugeField& u) {
    const auto matrix = [](detail::Level level) {
      return level.vector() ? detail::Level{detail::Rank::Matrix, level.size} : level;
    };
    const SiteType column = action.type;
    AnyField source(column.withSpin(matrix(column.spin)).withColour(matrix(column.colour)),
                    defaultGeometry());
    gaussian(source);
    const System system = fermionSystem(u, action, Preconditioning::EvenOdd, column);
    const SolverParams params{.precision = Precision::Half, .temporalGauge = true};
    const AnyField s = solvePropagator(solverOf(system, krylov(params)), source).field;

    std::vector<double> words(column.words());
    std::iota(words.begin(), words.end(), 1);
    const AnyExpr weights(hostValue(column, words.data()));
    AnyField mixture(column, defaultGeometry());
    mixture = s * weights;
    const Operator m = fermionSystem(u, action, Preconditioning::None, column).op;
    CHECK(toDouble(norm2(m(mixture) - source * weights) / norm2(source * weights)) < 1e-20);
  });
}

TEST_CASE("a lopsided action is sound") { checkAction(lopsided(), kEveryForm); }

TEST_CASE("Wilson quarks are sound") {
  checkAction(wilsonFermions({0.4, 0, 0, {3, 2.0, 1.5}, {{1, 1, 1, -1}, {}}}));
}

TEST_CASE("clover quarks are sound") {
  if (onlyQuickCases()) return;
  checkAction(wilsonFermions({0.4, 1.2, 0.8, {3, 2.0, 1.5}, {{1, 0, 1, -1}, {0.4, 0, 0, 0}}}),
              kEveryForm);
}

TEST_CASE("staggered quarks are sound") {
  checkAction(staggeredFermions(0.4, {StaggeredAction::Naive}));
}

TEST_CASE("asqtad quarks and scalars are sound") {
  checkAction(kleinGordonScalars(0.4, {3, 2.0, 1.5}, {{1, 0, 1, -1}, {0.4, 0, 0, 0}}));
  if (skipsSlowPart()) return;
  checkAction(staggeredFermions(0.4, {.action = StaggeredAction::Asqtad, .tadpole = 0.9}));
}

TEST_CASE("a source goes in, and a solution comes out, by the action's formulas") {
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    FermionAction action = lopsided();
    const auto b = noise<LatticeFermion>();
    LatticeFermion plain;
    LatticeFermion rotated;
    makeSolver(fermionSystem(u, action, Preconditioning::EvenOdd), {})(plain, Gamma(15) * b);
    action.sourceIn = [](const AnyExpr& x) { return Gamma(15) * x; };
    action.solutionOut = [](const AnyExpr& x) { return 2 * x; };
    makeSolver(fermionSystem(u, action, Preconditioning::EvenOdd), {})(rotated, b);
    CHECK(distance<LatticeFermion>(rotated, 2 * plain) < 1e-14);
    CHECK_THROWS_WITH_AS(fermionSystem<LatticeColorVector>(u, action, Preconditioning::None),
                         doctest::Contains("LatticeColorVector"), Error);
  });
}

}  // namespace
