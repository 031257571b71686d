// Rational approximations are the best of their degree, and the cache does not change them.
#include <doctest/doctest.h>
#include <latjit/error.h>
#include <latjit/hmc/rational.h>

#include <cmath>

namespace {

using namespace latjit;

/// How much larger the terms are than their sum.
double cancellation(const PartialFractions& r, double y) {
  PartialFractions sizes{std::abs(r.norm)};
  for (std::size_t i = 0; i < r.poles.size(); ++i) {
    sizes.norm += std::abs(r.residues[i] / (y + r.poles[i]));
  }
  return sizes.norm / std::abs(r(y));
}

/// By Chebyshev's theorem it is the best if its error reaches the bound 2 degree + 2 times.
void checkBest(const std::vector<ShiftedPower>& factors, double lower, double upper, int degree) {
  const RationalApproximation found = remez(factors, lower, upper, degree);
  CHECK(found == remez(factors, lower, upper, degree));
  REQUIRE(std::ssize(found.function.poles) == degree);
  constexpr int kSamples = 20000;
  int alternations = 0;
  double last = 0;
  double worst = 0;
  double worstProduct = 0;
  for (int i = 0; i <= kSamples; ++i) {
    const double y = lower * std::pow(upper / lower, 1.0 * i / kSamples);
    double ratio = found.function(y);
    const double rounding = cancellation(found.function, y) + cancellation(found.reciprocal, y);
    worstProduct = std::max(worstProduct, std::abs(ratio * found.reciprocal(y) - 1) / rounding);
    for (const auto& f : factors) ratio /= std::pow(y + f.shift, 1.0 * f.numerator / f.denominator);
    worst = std::max(worst, std::abs(ratio - 1));
    if (std::abs(ratio - 1) < 0.98 * found.error || (ratio - 1) * last > 0) continue;
    last = ratio - 1;
    ++alternations;
  }
  CHECK(alternations == 2 * degree + 2);
  CHECK(worst < 1.01 * found.error);
  CHECK(worstProduct < 1e-15);
}

TEST_CASE("the square root has Chroma's error and norm") {
  const RationalApproximation found = remez({{1, 2}}, 0.5, 60, 3);
  CHECK(std::abs(found.error - 4.27657678e-4) < 1e-12);
  CHECK(std::abs(found.function.norm - 22.4972379861756) < 1e-10);
}

TEST_CASE("the error of a power alternates") {
  checkBest({{1, 4}}, 1e-6, 50, 12);
  checkBest({{-7, 8}}, 1e-9, 100, 8);
  checkBest({{-1, 2}}, 1, 2, 1);
  checkBest({{3, 2}}, 0.01, 10, 5);
}

TEST_CASE("the error of a product of shifted powers alternates") {
  checkBest({{-1, 2, 4e-5}, {-1, 4, 0.01}, {3, 4, 0.16}}, 1e-15, 90, 9);
  checkBest({{1, 4, 4e-4}, {1, 8, 0.01}}, 1e-8, 20, 8);
  checkBest({{1, 4, 0}, {-1, 4, 0.5}}, 1e-3, 20, 4);
}

TEST_CASE("requests without an answer are refused") {
  CHECK_THROWS_WITH_AS(remez({{1, 2}}, 0, 1, 4), doctest::Contains("not positive"), Error);
  CHECK_THROWS_WITH_AS(remez({{1, 2}}, 2, 1, 4), doctest::Contains("range"), Error);
  CHECK_THROWS_WITH_AS(remez({{2, 2}}, 1, 2, 4), doctest::Contains("rational already"), Error);
  CHECK_THROWS_WITH_AS(remez({{1, 2}}, 1, 2, 65), doctest::Contains("degree from"), Error);
  CHECK_THROWS_AS(remez({{1, 2}, {-1, 2}}, 1, 2, 2), Error);
}

}  // namespace
