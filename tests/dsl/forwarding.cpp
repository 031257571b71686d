// A value that the planner never stores gives the bits that it would from memory, where that is
// hardest: known zeros against NaN, the signs of zeros, and rounding.
#include <latjit/dsl/table.h>

#include <bit>
#include <cmath>
#include <limits>

#include "backends.h"

namespace {

using namespace latjit;
using test::gaussianOf;

/// `statements` calls its argument after each one.
template <class Field, class Statements>
void checkSameBits(const Statements& statements) {
  const auto bitsOf = [](const Field& field) {
    std::vector<std::uint64_t> bits;
    for (const double word : test::wordsOf(field))
      bits.push_back(std::isnan(word) ? 1 : std::bit_cast<std::uint64_t>(word));
    return bits;
  };
  Field oneByOne;
  statements(oneByOne, [] { synchronize(); });
  Field together;
  fuse([&] { statements(together, [] {}); });
  CHECK(bitsOf(together) == bitsOf(oneByOne));
}

LatticeReal spoilt() {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return where(Layout::latticeCoordinate(0) == 0, Real(kInfinity), gaussianOf<LatticeReal>());
}

TEST_CASE("a stored zero times infinity is NaN") {
  test::onEachBackend([] {
    const LatticeReal x = spoilt();
    const auto u = gaussianOf<LatticeColorMatrix>();
    checkSameBits<LatticeReal>([&](auto& result, auto end) {
      LatticeReal nothing = zero;
      end();
      result = nothing * x;
    });
    checkSameBits<LatticeColorMatrix>([&](auto& result, auto end) {
      LatticeColorMatrix diagonal = zero;
      end();
      diagonal += x;
      end();
      result = shift(diagonal, FORWARD, 3) * (x * u);
    });
    LatticeComplex kept;
    checkSameBits<LatticeComplex>([&](auto& result, auto end) {
      kept = x * x;
      end();
      result = kept * kept;
    });
  });
}

TEST_CASE("no result depends on the sign that a zero has on the way") {
  test::onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    const LatticeReal y = x + x - x;
    checkSameBits<LatticeReal>([&](auto& result, auto end) {
      LatticeReal difference = y - x;
      end();
      difference = -difference;
      end();
      result = difference * x;
    });
    checkSameBits<LatticeComplex>([&](auto& result, auto end) {
      const LatticeReal difference = -(x - y);
      end();
      const LatticeReal product = difference * x;
      end();
      result = cmplx(x / product + pow(product, Real(-3)), atan2(product, -fabs(x)));
    });
  });
}

TEST_CASE("a temporary rounds to its own precision, and a product is not fused with a later sum") {
  test::onEachBackend([] {
    const auto u = gaussianOf<LatticeColorMatrixD>();
    const auto psi = gaussianOf<LatticeFermionD>();
    checkSameBits<LatticeFermionD>([&](auto& result, auto end) {
      LatticeFermionF narrow;
      narrow[odd] = adj(u) * psi;
      end();
      LatticeFermionD scaled;
      scaled[even] = RealD(0.3) * shift(narrow, BACKWARD, 3);
      end();
      result[even] = scaled + psi;
    });
  });
}

TEST_CASE("a table that is looked up is stored, even if it then dies or is overwritten") {
  test::onEachBackend([] {
    const auto last = [](const Table<Double>& table) {
      return toDouble(table.read().get()[table.size() - 1]);
    };
    const Table<Double> given(multi1d<Double>{1, 2, 3, 4});
    Table<Double> ratios(4);
    ratios = given * 2;
    ratios = ratios / ratios[1];
    CHECK(last(ratios) == 2);

    Table<Double> pair(2);
    {
      DeviceScalar<Double> three;
      three = Double(3);
      pair = three * 2;
    }
    CHECK(last(pair) == 6);
  });
}

TEST_CASE("a propagator's temporaries and a batch's are forwarded too") {
  test::onEachBackend([] {
    const auto q = gaussianOf<LatticePropagator>();
    const auto psi = gaussianOf<LatticeFermion>();
    const auto u = gaussianOf<LatticeColorMatrix>();
    checkSameBits<LatticeComplex>([&](auto& result, auto end) {
      LatticePropagator anti = zero;
      end();
      anti += Gamma(15) * q * Gamma(15);
      end();
      const LatticeComplex meson = trace(adj(anti) * q);
      end();
      result = meson * meson;
    });
    checkSameBits<LatticeFermion>([&](auto& result, auto end) {
      Batch<LatticeFermion> sums(3);
      Batch<LatticeFermion> moved(3);
      sums = psi;
      end();
      moved = u * shift(sums, FORWARD, 3);
      end();
      sums = moved + psi;
      end();
      result = sums[2] + psi;
    });
  });
}

}  // namespace
