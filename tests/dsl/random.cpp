// Random numbers are those of QDP++ 1.46.
#include <algorithm>
#include <cmath>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;
using Limbs = std::array<int, 4>;

Limbs limbs() {
  Seed seed;
  RNG::savern(seed);
  return seed.limbs();
}

doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-14); }

TEST_CASE("QDP++'s numbers on 4x4x4x8 from the seed 11") {
  onEachBackend([] {
    LatticeReal x;
    random(x);
    CHECK(toDouble(peekSite(x, {0, 0, 0, 0})) == 0.56544113159179688);
    CHECK(toDouble(peekSite(x, {1, 0, 0, 0})) == 0.32542043924331665);
    CHECK(toDouble(peekSite(x, {3, 3, 3, 7})) == 0.92136985063552856);
    CHECK(limbs() == Limbs{3759, 191, 3150, 618});

    Real single;
    random(single);
    CHECK(toDouble(single) == 0.43906575441360474);
    CHECK(limbs() == Limbs{2691, 2032, 846, 899});

    const Complex z = peekColor(peekSite(gaussianOf<LatticeColorMatrix>(), {1, 2, 3, 4}), 0, 1);
    CHECK(toDouble(real(z)) == near(-0.26573881580672248));
    CHECK(toDouble(imag(z)) == near(-0.94711272353763976));
    CHECK(limbs() == Limbs{1331, 144, 1498, 314});

    LatticeFermion psi;
    gaussian(psi, rb[1]);
    CHECK(toDouble(norm2(psi)) == near(6111.41240973867));
    CHECK(limbs() == Limbs{3443, 1874, 3392, 2028});

    gaussian(x);
    CHECK(toDouble(peekSite(x, {0, 0, 0, 0})) == near(0.78594485981934314));
    CHECK(limbs() == Limbs{555, 2033, 3334, 970});
  });
}

TEST_CASE("a draw on a subset is part of a full draw, in either precision") {
  onEachBackend([] {
    LatticePropagator full;
    random(full);
    const Limbs after = limbs();

    RNG::setrn(11);
    LatticePropagatorF part = 2;
    random(part[rb3[1]]);
    CHECK(limbs() == after);
    LatticePropagator expected = 2;
    expected[rb3[1]] = full;
    CHECK(same(part, expected));

    RNG::setrn(11);
    LatticePropagator half(even);
    random(half);
    CHECK(toDouble(norm2(half - full, even)) == 0);
  });
}

TEST_CASE("Gaussian numbers in single precision are the double ones, rounded") {
  onEachBackend([] {
    const auto wide = gaussianOf<LatticeFermion>();
    RNG::setrn(11);
    CHECK(toDouble(norm2(gaussianOf<LatticeFermionF>() - wide) / norm2(wide)) < 1e-12);
  });
}

TEST_CASE("a host tensor takes one state after another") {
  RNG::setrn(Seed::fromLimbs({1, 2, 3, 4}));
  Words singles(48);
  for (double& word : singles) {
    RealF x;
    random(x);
    word = toDouble(x);
  }
  const Limbs after = limbs();

  RNG::setrn(Seed::fromLimbs({1, 2, 3, 4}));
  Fermion psi;
  random(psi);
  CHECK(std::ranges::equal(wordsOf(psi), std::span(singles).first(24)));

  RNG::setrn(Seed::fromLimbs({1, 2, 3, 4}));
  gaussian(psi);
  CHECK(limbs() == after);
  for (int k = 0; k < 24; k += 2) {
    const double radius = std::sqrt(-2 * std::log(singles[k]));
    CHECK(psi.words()[k] == near(radius * std::cos(6.283185307 * singles[24 + k])));
    CHECK(psi.words()[k + 1] == near(radius * std::sin(6.283185307 * singles[24 + k])));
  }
}

TEST_CASE("Layout::create sets the default geometry and the seed") {
  RNG::setrn(5);
  Layout::setLattSize({2, 4, 6, 8});
  Layout::create();
  CHECK(limbs() == Limbs{11, 0, 0, 0});
  CHECK(Layout::vol() == 384);
  CHECK(Layout::lattSize().toVector() == std::vector{2, 4, 6, 8});
  CHECK(toInt(globalMax(Layout::latticeCoordinate(2))) == 5);
}

}  // namespace
}  // namespace test
