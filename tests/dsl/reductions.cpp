// Sums are exact to the last rounding, whatever the order of the sites.
#include <cmath>
#include <limits>
#include <random>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

constexpr int kVolume = 512;

double sumOf(Words words) {
  words.resize(kVolume);
  return toDouble(sum(fieldOf<LatticeReal>(words)));
}

TEST_CASE("a sum is the exact sum, rounded once, at any scale") {
  onEachBackend([] {
    std::mt19937_64 engine(3);
    for (const int scale : {-1050, -1000, -300, -52, -13, 0, 7, 500, 940}) {
      __extension__ __int128 exact = 0;
      Words words(kVolume);
      for (double& word : words) {
        const auto digits = static_cast<std::int64_t>(engine()) >> 11;
        const int exponent = static_cast<int>(engine() % 11);
        exact += digits * (std::int64_t{1} << exponent);
        word = std::ldexp(static_cast<double>(digits), exponent + scale);
      }
      CAPTURE(scale);
      CHECK(sumOf(words) == std::ldexp(static_cast<double>(exact), scale));
    }
  });
}

TEST_CASE("sums cancel exactly, and keep 78 bits of their largest term") {
  onEachBackend([] {
    constexpr double kHuge = std::numeric_limits<double>::max();
    CHECK(sumOf({0x1p77, 1, -0x1p77}) == 1);
    CHECK(sumOf({kHuge, kHuge, -kHuge}) == kHuge);
    CHECK(sumOf({kHuge, kHuge}) == INFINITY);
    CHECK(sumOf({1e-300, -1e300}) == -1e300);
    CHECK(sumOf({0x1p-1074, 0x1p-1074}) == 0x1p-1073);
    CHECK(sumOf({}) == 0);
    const LatticeReal wide = exp(30 * gaussianOf<LatticeReal>());
    const LatticeReal odd = wide - shift(shift(wide, FORWARD, 3), FORWARD, 0);
    CHECK(toDouble(sum(where(Layout::latticeCoordinate(1) < 2, 1, -1) *
                       (odd + shift(shift(odd, FORWARD, 1), FORWARD, 1)))) == 0);
  });
}

TEST_CASE("a sum does not depend on which site holds which term") {
  for (const auto& extents : {std::vector{4, 4, 4, 8}, std::vector{3, 5, 3, 7}}) {
    onEachBackend(extents, [] {
      LatticeComplex z = gaussianOf<LatticeComplex>() * exp(20 * gaussianOf<LatticeReal>());
      z -= shift(z, FORWARD, 1);
      const Complex first = sum(z);
      for (int step = 0; step < 6; ++step) {
        z = shift(shift(z, BACKWARD, 0), FORWARD, 3);
        CHECK(same(sum(z), first));
      }
    });
  }
}

TEST_CASE("a term that is not finite spoils its own sum only") {
  onEachBackend([] {
    CHECK(std::isnan(sumOf({1, INFINITY})));
    LatticeReal x = 1;
    CHECK(isfinite(x));
    pokeSite(x, NAN, {1, 0, 0, 2});
    CHECK_FALSE(isfinite(x));
    CHECK(isfinite(x[even]));
    CHECK(std::isnan(toDouble(norm2(x))));
    CHECK(std::isnan(toDouble(globalMax(x))));
    CHECK(std::isnan(toDouble(globalMin(x))));
    CHECK(toDouble(sum(x, even)) == 256);
    const auto slices = sumMulti(x, slicesAlong(3));
    for (int t = 0; t < 8; ++t) CHECK(toBool(slices[t] == 64) == (t != 2));
  });
}

struct Diagonals : SetFunc {
  int operator()(const multi1d<int>& x) const override { return x[0] + x[3]; }
  int numSubsets() const override { return 12; }
};

TEST_CASE("sumMulti equals the sums over each subset") {
  onEachBackend([] {
    const multi1d<LatticeComplexF> z{gaussianOf<LatticeComplexF>(), gaussianOf<LatticeComplexF>()};
    for (const Set& set : {Set(Diagonals()), rb, mcb}) {
      const auto sums = sumMulti(z, set);
      REQUIRE(sums.ncols() == set.numSubsets());
      for (int i = 0; i < set.numSubsets(); ++i) CHECK(same(sums(1, i), sum(z[1], set[i])));
    }
    CHECK(toInt(sum(LatticeInteger(1), Set(Diagonals())[1])) == 32);
    CHECK(toInt(sum(LatticeInteger(1), Set(Diagonals())[11])) == 0);
  });
}

TEST_CASE("inner products conjugate their first argument") {
  onEachBackend([] {
    const auto psi = gaussianOf<LatticeFermionF>();
    LatticeFermionF chi = timesI(psi);
    const Double norm = norm2(psi, odd);
    const DComplex product = innerProduct(psi, chi[odd]);
    CHECK(toDouble(imag(product) / norm) == doctest::Approx(1).epsilon(1e-15));
    CHECK(std::abs(toDouble(innerProductReal(psi, chi) / norm)) < 1e-15);
    CHECK(toDouble(norm2(multi1d<LatticeFermionF>{psi, psi}, odd) / norm) ==
          doctest::Approx(2).epsilon(1e-15));
  });
}

TEST_CASE("field[subset] is reduced over that subset") {
  onEachBackend([] {
    LatticeReal x = 1;
    x[odd] = -2;
    copymask(x, Layout::latticeCoordinate(3) == 0, 3 * x);
    CHECK(toDouble(sum(x[even])) == 320);
    CHECK(toDouble(norm2(x[even])) == 512);
    CHECK(toDouble(innerProductReal(x[even], x)) == 512);
    CHECK(toDouble(globalMax(x[odd])) == -2);
    CHECK(toDouble(globalMin(x[even])) == 1);
  });
}

TEST_CASE("integers sum exactly, and extremes keep their word") {
  onEachBackend([] {
    const LatticeInteger t = Layout::latticeCoordinate(3);
    CHECK(toInt(sum(t * 1000001)) == 1792001792);
    CHECK(toInt(sum(t < 3)) == 192);
    CHECK(toInt(globalMin(t - 2147483647 - 1)) == std::numeric_limits<int>::min());
    CHECK(toFloat(globalMax(-0.1 - LatticeRealF(t))) == -0.1F);
    CHECK(toDouble(globalMin(LatticeReal(t) + 0.1, mcb[8])) == 1.1);
    CHECK_THROWS_WITH(sum(t * 2000000), doctest::Contains("which no Integer holds"));
  });
}

}  // namespace
}  // namespace test
