// Lifts and folds against plain loops on the host, and large tensors against sums of their tiles.
#include <latjit/tape.h>

#include <complex>
#include <ranges>

#include "backends.h"
#include "runtime/kernels/background.h"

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
  Field half(fine, odd);
  half = x;
  CHECK(localWords(Field(fold(half, coarse, odd))) == folded[1]);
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

auto isSite(const std::vector<int>& site) {
  const auto along = [&](int mu) { return Layout::latticeCoordinate(mu) == site[mu]; };
  return along(0) && along(1) && along(2) && along(3);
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

  // The members of a batch share each tile.
  Batch<Vector> batch(5);
  for (int i = 0; i < batch.size(); ++i) batch[i] = gaussianOf<Vector>();
  Batch<Vector> images = batch;
  for (int pass = 0; pass < 2; ++pass, detail::awaitBackground())
    images = batch + m * shift(batch, FORWARD, 3);
  for (const int i : {0, 3, 4})
    CHECK(relative(images[i], Vector(batch[i] + m * shift(batch[i], FORWARD, 3))) == 0);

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

template <int N, class W>
void checkLargeColourMatrices(double rounding) {
  using Matrix = LatticeColorMatrixN<N, W>;
  using Vector = LatticeColorVectorN<N, W>;
  using Number = std::complex<double>;
  const std::vector<int> site{1, 0, 1, 2};
  const auto entriesOf = [](const auto& value) {
    std::vector<Number> entries;
    for (int i = 0; i < detail::typeOf<std::decay_t<decltype(value)>>().words(); i += 2)
      entries.emplace_back(value.words()[i], value.words()[i + 1]);
    return entries;
  };
  const auto atSite = [&](const auto& field) { return entriesOf(peekSite(field, site)); };
  const auto relative = [](const auto& a, const auto& b) {
    return std::sqrt(toDouble(norm2(a - b) / norm2(b)));
  };

  // Both generators draw a matrix's entries row by row.
  Matrix m;
  for (const Seed& seed : {Seed::philox(3), Seed(11)}) {
    OLattice<PSpinVector<PColorVector<RComplex<W>, N>, 2>> twoRows;
    RNG::setrn(seed);
    random(twoRows);
    RNG::setrn(seed);
    random(m);
    CHECK(std::ranges::equal(atSite(twoRows), atSite(m) | std::views::take(2 * N)));
  }
  gaussian(m);
  const auto other = gaussianOf<Matrix>();
  const auto x = gaussianOf<Vector>();
  const auto a = atSite(m);
  const auto b = atSite(other);
  const auto v = atSite(x);
  const auto image = atSite(Vector(m * x + x));
  const auto product = atSite(Matrix(transpose(m) * other - outerProduct(x, x)));
  const auto total = entriesOf(sum(where(isSite(site), m, zero)));
  double error = 0;
  Number diagonal = 0;
  for (int i = 0; i < N; ++i) {
    Number row = v[i];
    for (int j = 0; j < N; ++j) {
      row += a[i * N + j] * v[j];
      Number entry = -v[i] * std::conj(v[j]);
      for (int k = 0; k < N; ++k) entry += a[k * N + i] * b[k * N + j];
      error = std::max(
          {error, std::abs(entry - product[i * N + j]), std::abs(a[i * N + j] - total[i * N + j])});
    }
    error = std::max(error, std::abs(row - image[i]));
    diagonal += a[i * N + i];
  }
  using Scalar = OLattice<PScalar<PScalar<RComplex<W>>>>;
  CHECK(error < N * rounding);
  CHECK(std::abs(atSite(Scalar(trace(m)))[0] - diagonal) < N * rounding);
  CHECK(atSite(Scalar(peekColor(m, N - 2, 7)))[0] == a[(N - 2) * N + 7]);

  Matrix changed = m;
  pokeColor(changed, peekColor(x, 1), 7, N - 2);
  auto expected = a;
  expected[7 * N + N - 2] = v[1];
  CHECK(atSite(changed) == expected);
  changed = m;
  changed = changed * other;
  CHECK(relative(Vector(changed * x), Vector(m * (other * x))) < rounding);

  if constexpr (std::is_same_v<W, float>) {
    changed = m;
    changed.storeAs({.sixteenBits = true});
    CHECK(relative(Vector(changed * x), Vector(m * x)) < 5e-5);
    CHECK(std::abs(atSite(changed)[N + 7] - a[N + 7]) < 2e-4);
  }
}

TEST_CASE("large colour matrices have the products of plain loops") {
  onEachBackend({4, 2, 2, 4}, [] {
    checkLargeColourMatrices<48, float>(2e-6);
    checkLargeColourMatrices<13, double>(1e-14);
  });
}

}  // namespace
}  // namespace test
