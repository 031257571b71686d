#include <doctest/doctest.h>
#include <latjit/fermion/staggered.h>
#include <latjit/gauge/start.h>
#include <latjit/solver/deflation.h>
#include <latjit/solver/solve.h>

#include <algorithm>

using namespace latjit;

namespace {

using Vector = LatticeColorVector;
using Number = std::complex<double>;

Number numberOf(const Complex& z) { return {toDouble(real(z)), toDouble(imag(z))}; }

template <class Field>
std::vector<Field> noiseFields(int count, std::uint64_t seed, const Geometry& geometry) {
  std::vector<Field> fields;
  for (int i = 0; i < count; ++i) {
    const RandomAddress address{seed, static_cast<std::uint64_t>(i)};
    fields.emplace_back(std::pow(0.01, i) * gaussianNoise<Field>(address, geometry));
  }
  return fields;
}

LinearOperator<Vector> diagonalOperator(const LatticeComplex& entries) {
  return {[entries](Vector& out, const Vector& in, Dagger) { out = entries * in; }};
}

}  // namespace

TEST_CASE("inner products of many equal those of each pair") {
  const Geometry geometry({6, 8, 10, 4});
  const auto left = noiseFields<Vector>(19, 1, geometry);
  for (const int direction : {3, 0}) {
    const Set slices = slicesAlong(direction, geometry);
    for (const int count : {1, 5}) {
      const auto right = noiseFields<Vector>(count, 2, geometry);
      const SliceMatrices products = innerProducts(left, right, direction);
      for (int i = 0; i < products.rows; ++i) {
        for (int j = 0; j < count; ++j) {
          const auto expected = sumMulti(localInnerProduct(left[i], right[j]), slices);
          const double size = std::sqrt(toDouble(norm2(left[i]) * norm2(right[j])));
          for (int t = 0; t < products.slices; ++t) {
            CHECK(std::abs(products(t, i, j) - numberOf(expected[t])) < 1e-14 * size);
          }
        }
      }
    }
  }
  CHECK_THROWS_AS(innerProducts(left, left, 4), Error);
  CHECK_THROWS_AS(innerProducts(left, std::vector<Vector>{}), Error);
}

TEST_CASE("products over colour keep the spin, and have the same bits in any layout") {
  const auto products = [](const Geometry& geometry, const Subset& sites) {
    return innerProducts(noiseFields<Vector>(9, 1, geometry),
                         noiseFields<LatticeFermion>(5, 2, geometry), 3, sites);
  };
  const Geometry geometry({4, 4, 4, 8});
  const auto left = noiseFields<Vector>(9, 1, geometry);
  const auto right = noiseFields<LatticeFermion>(5, 2, geometry);
  for (const Subset& sites : {all, odd}) {
    const SliceMatrices found = products(geometry, sites);
    for (int s = 0; s < Ns; ++s) {
      Number total;
      for (int t = 0; t < found.slices; ++t) total += found(t, 8, s * 5 + 4);
      const Vector component = peekSpin(right[4], s);
      CHECK(std::abs(total / numberOf(innerProduct(left[8], component, sites)) - 1.0) < 1e-12);
    }
    for (const Backend backend : availableBackends()) {
      const Geometry whole({4, 4, 4, 8}, backend, {.replicated = true});
      CHECK(products(whole, sites).entries == found.entries);
    }
  }
}

TEST_CASE("linear combinations take a matrix for each slice") {
  const Geometry geometry({4, 4, 4, 8});
  const auto fields = noiseFields<Vector>(9, 1, geometry);
  SliceMatrices coefficients(8, 9, 17);
  for (int t = 0; t < 8; ++t) {
    for (int j = 0; j < 17; ++j) {
      coefficients(t, j % 9, j) = Number(0, t + j);
    }
    coefficients(t, 8, 16) = 100;
  }
  const auto combined = linearCombinations(fields, coefficients, 3);
  const auto t = latticeCoordinate(geometry, 3);
  for (const int j : {0, 8, 16}) {
    const Vector expected = timesI((t + j) * fields[j % 9]) + (j == 16 ? 100 : 0) * fields[8];
    CHECK(toDouble(norm2(combined[j] - expected) / norm2(expected)) < 1e-30);
  }
  CHECK_THROWS_AS(linearCombinations(fields, coefficients), Error);
}

TEST_CASE("every copy of a degenerate eigenvalue is found, on slices of unlike spectra") {
  if (Ranks::count() > 1) return;  // its work is on the host
  const Geometry geometry({4, 4, 4, 8});
  const auto x = [&](int mu) { return latticeCoordinate(geometry, mu); };
  // Twelve copies of each, since the colours and z do not count.
  const LatticeComplex entries = (x(0) + 4 * x(1) - 2) * (1 + 10 * x(3));
  for (const int count : {1, 14, 150, 192}) {
    const auto pairs =
        lowestEigenpairs(diagonalOperator(entries), {.count = count, .direction = 3}, geometry);
    const SliceMatrices overlaps =
        innerProducts(pairs.vectors, std::vector{pairs.vectors.back()}, 3);
    for (int t = 0; t < 8; ++t) {
      for (int i = 0; i < count; ++i) {
        const int level = i / 12 - 2;
        CHECK(std::abs(pairs.values[t][i] - level * (1 + 10 * t)) < 1e-9);
        CHECK(std::abs(overlaps(t, i, 0) - (i == count - 1 ? 1.0 : 0.0)) < 1e-13);
      }
    }
  }
  const LatticeComplex nothing = 0 * x(0);
  CHECK(lowestEigenpairs(diagonalOperator(nothing), {.count = 3}, geometry).values[0][2] == 0);
}

TEST_CASE("the eigensolver refuses what it cannot do") {
  const Geometry geometry({4, 4, 4, 8});
  const LatticeComplex entries = real(uniformNoise<LatticeComplex>({1}, geometry));
  const auto solve = [&](const LatticeComplex& diagonal, const EigenParams& params) {
    lowestEigenpairs(diagonalOperator(diagonal), params, geometry);
  };
  using doctest::Contains;
  CHECK_THROWS_WITH(solve(entries, {.count = 0}), Contains("ask for 1 to 1536"));
  CHECK_THROWS_WITH(solve(entries, {.count = 4, .basisSize = 5}), Contains("give 8 to"));
  CHECK_THROWS_WITH(solve(entries, {.count = 4, .maxRestarts = 0}), Contains("did not finish"));
  CHECK_THROWS_WITH(solve(entries, {.tolerance = 1e-19}), Contains("has the residual"));
  CHECK_THROWS_WITH(solve(timesI(entries), {}), Contains("Hermitian"));
  CHECK_THROWS_WITH(solve(entries / 0.0, {}), Contains("not finite"));
}

TEST_CASE("deflation saves iterations, and keeps the solution") {
  const Geometry geometry({4, 4, 4, 4});
  const GaugeField u = startingField(GaugeStart::Disordered, geometry);
  const auto op = staggeredEvenOperator(staggeredHopping(u, {StaggeredAction::Naive}), 0.01);
  const auto modes = lowestEigenpairs(op, {.count = 24, .tolerance = 1e-12}, geometry);
  CHECK(modes.degree > 1);

  const Vector b = gaussianNoise<Vector>({3}, geometry);
  const Solver<Vector> plain = makeSolver(op, {.tolerance = 1e-10});
  Vector expected(geometry), x(geometry);
  const int iterations = plain(expected, b).iterations;
  CHECK(deflate(plain, op, modes)(x, b).iterations < iterations / 2);
  CHECK(toDouble(norm2(x - expected) / norm2(expected)) < 1e-8);

  auto squared = modes;
  for (double& value : squared.values[0]) value *= value;
  CHECK(deflate(plain, op, squared, Deflated::NormalEquations)(x, b).iterations < iterations / 2);
  // With the wrong eigenvalues the modes are of no use, and do no harm.
  deflate(plain, op, squared)(x, b);
  CHECK(toDouble(norm2(x - expected) / norm2(expected)) < 1e-8);

  Batch<Vector> sources(4, even), solutions(4, even);
  for (int i = 0; i < 4; ++i) sources[i] = i * b;
  solutions.setActive({0, 1, 3});
  const auto results =
      deflate(makeBatchSolver(op, {.tolerance = 1e-10}), op, modes)(solutions, sources);
  CHECK(results[3].iterations < iterations / 2);
  CHECK(toDouble(norm2(solutions[0] + solutions[2], even)) == 0);
  CHECK(toDouble(norm2(solutions[3] - 3 * expected, even) / norm2(expected)) < 1e-8);
}
