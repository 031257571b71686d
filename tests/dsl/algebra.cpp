// The typed operations: on host values and on fields alike, and against identities.
#include <algorithm>
#include <cmath>

#include <latjit/gauge/su3.h>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

/// Gives `formula` random fields, and then their values at one site.
template <class... Field, class Formula>
void checkHostEqualsField(Formula formula) {
  const multi1d<int> site{1, 2, 3, 4};
  const auto compare = [&](const Field&... field) {
    const Words onLattice = wordsOf(peekSite(formula(field...), site));
    const Words onHost = wordsOf(formula(peekSite(field, site)...));
    REQUIRE(onLattice.size() == onHost.size());
    double largest = 0;
    for (const double word : onHost) largest = std::max(largest, std::abs(word));
    CHECK(largest > 0);
    CHECK(std::ranges::equal(
        onLattice, onHost, [&](double x, double y) { return std::abs(x - y) <= 1e-14 * largest; }));
  };
  compare(gaussianOf<Field>()...);
}

TEST_CASE("host values follow the same rules as fields") {
  onEachBackend([] {
    checkHostEqualsField<LatticeComplex, LatticeReal>([](const auto& z, const auto& x) {
      return timesI(z * conj(z + x)) / (x - z) - timesMinusI(x * z) / x + cmplx(imag(z), -real(z));
    });
    checkHostEqualsField<LatticeReal, LatticeReal>([](const auto& x, const auto& y) {
      return where(x > y || x <= -3, atan2(x, y), exp(x) * floor(y)) + pow(fabs(x), y);
    });
    checkHostEqualsField<LatticeColorMatrix, LatticeFermion>([](const auto& u, const auto& psi) {
      return (adj(u) - 2) * chiralProjectPlus(psi) + joinSpins(lowerSpins(psi), upperSpins(psi));
    });
    checkHostEqualsField<LatticePropagator, LatticePropagator>([](const auto& p, const auto& q) {
      return traceColor(quarkContract13(p * Gamma(5), Gamma(5) * q) * transpose(p));
    });
    checkHostEqualsField<LatticeFermion, LatticeFermion>([](const auto& x, const auto& y) {
      return outerProduct(x, y) + localColorInnerProduct(x, y) * localInnerProduct(x, y);
    });
    checkHostEqualsField<LatticeColorVector, LatticeColorMatrix>([](const auto& v, const auto& u) {
      return colorVectorContract(v, u * v, colorCrossProduct(v, conj(v))) * peekColor(u, 2, 1) +
             colorContract(u, adj(u), inverseHermitian(u + 9));
    });
  });
}

TEST_CASE("gamma matrices anticommute, and gamma_5 gives the chiral halves") {
  onEachBackend([] {
    const auto p = gaussianOf<LatticePropagator>();
    for (int mu = 0; mu < Nd; ++mu) {
      for (int nu = 0; nu < Nd; ++nu) {
        const Gamma g(1 << mu);
        const Gamma h(1 << nu);
        CHECK(same(g * (h * p) + h * (g * p), (mu == nu ? 2 : 0) * p));
      }
    }
    const auto psi = gaussianOf<LatticeFermion>();
    CHECK(same(Gamma(15) * psi, joinSpins(upperSpins(psi), -lowerSpins(psi))));
    CHECK(same(chiralProjectPlus(psi) + chiralProjectMinus(psi), psi));
  });
}

TEST_CASE("all Gamma(n) on a propagator share a kernel, and equal their matrices") {
  onEachBackend([] {
    const auto p = gaussianOf<LatticePropagator>();
    synchronize();
    std::int64_t kernels = 0;
    for (int n = 0; n < 16; ++n) {
      const SpinMatrix left = Gamma(n) * SpinMatrix(1);
      const SpinMatrix right = Gamma(15 - n) * SpinMatrix(1);
      CHECK(same(Gamma(n) * p * Gamma(15 - n), left * p * right));
      if (n == 0) kernels = statistics().kernelsCompiled + statistics().cacheHits;
    }
    CHECK(statistics().kernelsCompiled + statistics().cacheHits == kernels);
  });
}

TEST_CASE("poke writes one component in place, on a subset too") {
  onEachBackend([] {
    const auto psi = gaussianOf<LatticeFermion>();
    LatticePropagator p;
    for (int spin = 0; spin < Ns; ++spin) {
      LatticeColorMatrix block;
      for (int i = 0; i < Nc; ++i) pokeColor(block, peekColor(peekSpin(psi, spin), i), i, 2);
      pokeSpin(p[odd], block, spin, 1);
    }
    Fermion unit;
    ColorVector colour;
    pokeSpin(unit, pokeColor(colour, Real(1), 2), 1);
    LatticeFermion expected;
    expected[odd] = psi;
    CHECK(same(p * unit, expected));
    CHECK(same(norm2(p) > 0, Boolean(true)));
  });
}

TEST_CASE("assignment converts words and spreads scalars") {
  onEachBackend({4}, [] {
    const auto x = fieldOf<LatticeReal>({-2.7, 0.1, 1e10, NAN});
    CHECK(wordsOf(LatticeInteger(x)) == Words{-2, 0, 0, 0});
    CHECK(wordsOf(LatticeRealF(x))[1] == 0.1F);
    CHECK(wordsOf(LatticeInteger(x) * 0.5) == Words{0, 0, 0, 0});
    LatticeColorMatrix u = 1;
    u *= 3;
    u -= LatticeInteger(x);
    u /= 2;
    CHECK(wordsOf(realTrace(u)) == Words{7.5, 4.5, 4.5, 4.5});
    copymask(u, x < 0, zero);
    CHECK(wordsOf(localNorm2(u)) == Words{0, 6.75, 6.75, 6.75});
  });
}

TEST_CASE("integers wrap, and dividing by zero does not trap") {
  onEachBackend({6}, [] {
    const auto n = fieldOf<LatticeInteger>({7, -7, 7, -0x1p31, -0x1p31, 0x1p31 - 1});
    const auto d = fieldOf<LatticeInteger>({0, 2, -2, -1, 0, 33});
    CHECK(wordsOf(n / d) == Words{0, -3, -3, -0x1p31, 0, 65075262});
    CHECK(wordsOf(n % d) == Words{7, -1, 1, 0, -0x1p31, 1});
    CHECK(wordsOf(n + 1) == Words{8, -6, 8, 1 - 0x1p31, 1 - 0x1p31, -0x1p31});
    CHECK(wordsOf(n >> d) == Words{7, -2, 0, -1, -0x1p31, 0x1p30 - 1});
    CHECK(wordsOf((~d & 6) ^ (d << 1 | 1)) == Words{7, 1, -3, -1, 7, 69});
  });
}

TEST_CASE("the traceless anti-Hermitian part, for any number of colours") {
  const auto check = []<class Matrix>(Matrix x) {
    gaussian(x);
    const auto part = tracelessAntiHermitian(x);
    CHECK(toDouble(localNorm2(trace(part))) < 1e-28);
    CHECK(toDouble(localNorm2(part + adj(part))) == 0);
    const Matrix rest = 0.5 * (x - adj(x)) - part;
    CHECK(toDouble(localNorm2(rest * x - x * rest)) < 1e-26);
  };
  check(ColorMatrixN<2>());
  check(ColorMatrix());
  check(ColorMatrixN<4>());
  check(HalfPropagator());
}

}  // namespace
}  // namespace test
