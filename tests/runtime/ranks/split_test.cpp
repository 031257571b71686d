// A split lattice gives the bits of a whole one.
#include <latjit/fermion/wilson.h>
#include <latjit/solver/solve.h>

#include "grids.h"
#include "tests/dsl/backends.h"
#include "tests/io/support.h"

using namespace latjit;

namespace {

/// A random field, its hops of one and three links in every direction, and a sum.
::test::Words hops(const Geometry& geometry) {
  setDefaultGeometry(geometry);
  RNG::setrn(11);
  LatticeReal x;
  random(x);
  for (int mu = 0; mu < geometry.dimensions(); ++mu) {
    x = x + 0.5 * shift(x, BACKWARD, mu) +
        0.25 * shift(shift(shift(x, FORWARD, mu), FORWARD, mu), FORWARD, mu);
  }
  ::test::Words words = ::test::wordsOf(x);
  words.push_back(toDouble(sum(x)));
  return words;
}

}  // namespace

TEST_CASE("every split, with local extents 1, 2, 3 and 5") {
  for (const std::vector<int>& grid : detail::fittingGrids({12, 12, 12, 12}, Ranks::count())) {
    for (const int local : {1, 2, 3, 5}) {
      std::vector<int> extents = grid;
      for (int& extent : extents) extent *= local;
      CAPTURE(local);
      CHECK(hops({extents, defaultBackend(), {grid}}) ==
            hops(latjit::test::wholeOnEachRank(extents)));
    }
  }
}

TEST_CASE("a NaN in one link fails the solver on every rank") {
  setDefaultGeometry(Geometry({4, 4, 4, 12}));
  GaugeField u(Nd);
  for (LatticeColorMatrix& link : u) link = 1;
  ColorMatrix bad;
  bad.elem().elem().elem(0, 0).real() = NAN;
  pokeSite(u[1], bad, {1, 1, 1, 10});
  const auto source = ::test::gaussianOf<LatticeFermion>();
  LatticeFermion x;
  CHECK_THROWS_AS(makeSolver(wilsonSystem(u, {.mass = 0.5}, Preconditioning::EvenOdd),
                             {.method = SolverMethod::CG, .tolerance = 1e-8})(x, source),
                  Error);
}
