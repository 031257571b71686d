// Lifts and folds against plain loops on the host, and large tensors against sums of their tiles.
#include <latjit/tape.h>

#include <complex>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

struct Blocking {
  std::vector<int> extents;
  std::vector<int> block;
};

/// With lanes that nest and that do not, odd blocks, and odd extents on either side.
const std::vector<Blocking> kBlockings{{{8, 8, 8, 16}, {2, 2, 2, 2}},
                                       {{4, 4, 4, 8}, {2, 1, 4, 2}},
                                       {{6, 2, 6, 12}, {3, 1, 3, 3}},
                                       {{3, 4, 2, 8}, {3, 2, 1, 2}}};

template <class Field>
Words localWords(const Field& field) {
  Words words(field.geometry().localVolume() * detail::typeOf<Field>().words());
  exportField(field, words);
  return words;
}

/// Calls `visit(site, fine, coarse)` with the places of each local site and of its block.
template <class Visit>
void forEachFineSite(const Geometry& fine, const Geometry& coarse, const Visit& visit) {
  std::vector<int> site = fine.localOrigin();
  std::size_t place = 0;
  do {
    std::size_t block = 0;
    for (int mu = Nd - 1; mu >= 0; --mu) {
      const int extent = coarse.localExtents()[mu];
      block = block * extent + site[mu] * coarse.extents()[mu] / fine.extents()[mu] % extent;
    }
    visit(site, place++, block);
  } while (fine.nextLocalSite(site));
}

template <class Field, class W>
void checkAgainstLoops(const Geometry& fine, const Geometry& coarse) {
  constexpr std::size_t kWords = detail::typeOf<Field>().words();
  const Field x = gaussianNoise<Field>({1, 0}, fine);
  const Field c = gaussianNoise<Field>({2, 0}, coarse);
  const Words xWords = localWords(x);
  const Words cWords = localWords(c);
  Words lifted(xWords.size());
  std::array<Words, 2> folded{Words(cWords.size()), Words(cWords.size())};  // all, and odd
  forEachFineSite(fine, coarse, [&](const std::vector<int>& site, std::size_t i, std::size_t b) {
    for (std::size_t w = 0; w < kWords; ++w) {
      lifted[i * kWords + w] = cWords[b * kWords + w];
      for (int k = 0; k <= (site[0] + site[1] + site[2] + site[3]) % 2; ++k) {
        double& sum = folded[k][b * kWords + w];
        sum = static_cast<W>(sum) + static_cast<W>(xWords[i * kWords + w]);
      }
    }
  });
  CHECK(localWords(Field(lift(c, fine))) == lifted);
  CHECK(localWords(Field(fold(x, coarse))) == folded[0]);
  CHECK(localWords(Field(fold(x, coarse, odd))) == folded[1]);
}

TEST_CASE("lifts and folds have the bits of plain loops") {
  for (const auto& [extents, block] : kBlockings) {
    onEachBackend(extents, [&block = block] {
      const Geometry& fine = defaultGeometry();
      if (!std::ranges::equal(fine.localExtents(), block,
                              [](int l, int b) { return l % b == 0; })) {
        CHECK_THROWS_WITH_AS(fine.coarsened(block), doctest::Contains("each rank holds"), Error);
        return;
      }
      checkAgainstLoops<LatticeColorVectorF, float>(fine, fine.coarsened(block));
      checkAgainstLoops<LatticeComplexD, double>(fine, fine.coarsened(block));
    });
  }
}

TEST_CASE("lifts and folds take any formula, and stand in any") {
  onEachBackend({4, 4, 4, 8}, [] {
    const Geometry& fine = defaultGeometry();
    const Geometry coarse = fine.coarsened({2, 2, 2, 2});
    const Geometry coarsest = coarse.coarsened({2, 1, 2, 1});
    const auto x = gaussianOf<LatticeColorVector>();
    const auto u = gaussianOf<LatticeColorMatrix>();
    const auto equal = [](const auto& a, const auto& b) { return toDouble(norm2(a - b)) == 0; };

    const LatticeColorVector hopped = u * shift(x, FORWARD, 3);
    const LatticeColorVector c = fold(hopped, coarse);
    CHECK(equal(fold(u * shift(x, FORWARD, 3), coarse), c));
    CHECK(equal(fold(fold(hopped, coarse), coarsest), LatticeColorVector(fold(c, coarsest))));
    CHECK(equal(shift(fold(hopped, coarse), BACKWARD, 3), shift(c, BACKWARD, 3)));
    const LatticeColorVector up = lift(c, fine);
    CHECK(equal(shift(lift(2 * c, fine), FORWARD, 3), 2 * shift(up, FORWARD, 3)));
    CHECK(toDouble(real(innerProduct(up, x))) ==
          doctest::Approx(toDouble(real(innerProduct(c, fold(x, coarse))))).epsilon(1e-13));

    const auto t = latticeCoordinate(fine, 3);
    CHECK(equal(fold(where(t % 2 == 1, t, zero), coarse),
                8 * (2 * latticeCoordinate(coarse, 3) + 1)));

    LatticeColorVector half(odd);
    half = x;
    CHECK(equal(fold(half, coarse, odd), fold(x, coarse, odd)));
    CHECK_THROWS_WITH_AS(LatticeColorVector(fold(half, coarse)), doctest::Contains("holds only"),
                         Error);
    CHECK_THROWS_WITH_AS(norm2(fold(x, coarse) + x), doctest::Contains("mixes two"), Error);
    CHECK_THROWS_WITH_AS(lift(x, coarse), doctest::Contains("coarsened"), Error);

    Batch<LatticeColorVector> many(3);
    for (int i = 0; i < 3; ++i) many[i] = (i + 1) * x;
    many = lift(fold(many, coarse), fine);
    CHECK(equal(many[1], 2 * lift(fold(x, coarse), fine)));
  });
}

TEST_CASE("a tape differentiates through lifts and folds") {
  onEachBackend({4, 4, 4, 8}, [] {
    const Geometry& fine = defaultGeometry();
    const Geometry coarse = fine.coarsened({2, 2, 2, 2});
    const auto x = gaussianOf<LatticeComplex>();
    const auto direction = gaussianOf<LatticeComplex>();
    const auto density = [&](const LatticeComplex& z) {
      const auto c = fold(z * shift(z, FORWARD, 3), coarse, odd) + fold(z, coarse);
      return real(lift(c * conj(c), fine) * z);
    };
    const auto at = [&](double step) { return toDouble(sum(density(x + step * direction))); };
    const double expected = (8 * (at(1e-4) - at(-1e-4)) - at(2e-4) + at(-2e-4)) / 12e-4;
    Tape tape;
    tape.watch(x);
    tape.add(density(x));
    CHECK(toDouble(innerProductReal(tape.gradient(x), direction)) ==
          doctest::Approx(expected).epsilon(1e-8));
  });
}

template <int kTiles>
void checkLargeTensors() {
  using Vector = OLattice<PSpinVector<PColorVector<RComplex<float>, 4>, kTiles>>;
  using Matrix = OLattice<PSpinMatrix<PColorMatrix<RComplex<float>, 4>, kTiles>>;
  const auto relative = [](const auto& a, const auto& b) {
    return std::sqrt(toDouble(norm2(a - b) / norm2(b)));
  };
  const auto m = gaussianOf<Matrix>();
  const auto x = gaussianOf<Vector>();
  Vector expected;
  for (int row = 0; row < kTiles; ++row) {
    OLattice<PScalar<PColorVector<RComplex<float>, 4>>> tile;
    for (int k = 0; k < kTiles; ++k)
      tile += peekSpin(m, row, k) * shift(peekSpin(x, k), FORWARD, 3);
    pokeSpin(expected, tile, row);
  }
  CHECK(relative(Vector(m * shift(x, FORWARD, 3)), expected) < 1e-6);
  CHECK(relative(Vector(Matrix(m * adj(m)) * x), Vector(m * (adj(m) * x))) < 1e-6);

  Vector inPlace = x;
  inPlace = m * inPlace;
  CHECK(relative(inPlace, Vector(m * x)) == 0);
  inPlace = x;
  inPlace = peekColor(peekSpin(inPlace, 0), 0) * inPlace;
  CHECK(relative(inPlace, Vector(peekColor(peekSpin(x, 0), 0) * x)) == 0);

  Matrix narrow = m;
  narrow.storeAs({.sixteenBits = true});
  const double error = relative(Vector(narrow * x), Vector(m * x));
  CHECK(error > 0);
  CHECK(error < 5e-5);
}

TEST_CASE("large tensors are the sums of their tiles") {
  onEachBackend({4, 2, 2, 4}, [] {
    checkLargeTensors<12>();
    checkLargeTensors<5>();
  });
}

}  // namespace
}  // namespace test
