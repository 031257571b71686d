#include <doctest/doctest.h>
#include <latjit/gluons/amplitude.h>

#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <random>

namespace {

using namespace latjit;
using Four = std::array<double, 4>;

/// Two beams, then jets that balance them.
std::vector<Four> randomMomenta(int gluons) {
  std::mt19937 random(gluons);
  const auto next = [&] { return static_cast<double>(random()) * 0x1p-31 - 1; };
  std::vector<Four> k(2);
  Four total{};
  for (int i = 2; i < gluons; ++i) {
    Four jet{0, next(), next(), next()};
    if (i + 1 == gluons) jet = {0, -total[1], -total[2], jet[3]};
    jet[0] = std::hypot(jet[1], jet[2], jet[3]);
    for (int mu = 0; mu < 4; ++mu) total[mu] += jet[mu];
    k.push_back(jet);
  }
  const double forward = (total[0] + total[3]) / 2;
  const double backward = (total[0] - total[3]) / 2;
  k[0] = {-forward, 0, 0, -forward};
  k[1] = {-backward, 0, 0, backward};
  return k;
}

/// Along the polar angle, or else the azimuth.
Four across(const Four& k, bool polar) {
  const double theta = std::acos(k[3] / k[0]);
  const double phi = std::atan2(k[2], k[1]);
  if (!polar) return {0, -std::sin(phi), std::cos(phi), 0};
  return {0, std::cos(theta) * std::cos(phi), std::cos(theta) * std::sin(phi), -std::sin(theta)};
}

/// Bit i of a site below 2^n chooses gluon i's polarisation. At site 2^n + i it is its momentum.
std::vector<double> allAmplitudes(const std::vector<Four>& k) {
  const int choices = 1 << k.size();
  const Geometry line({choices + 64}, defaultBackend(), {.replicated = true});
  std::vector<LatticeFourVector<double>> momenta;
  std::vector<LatticeFourVector<double>> polarisations;
  for (int i = 0; i < std::ssize(k); ++i) {
    std::vector<double> momentum;
    std::vector<double> polarisation;
    for (int site = 0; site < line.volume(); ++site) {
      const Four e = site == choices + i ? k[i] : across(k[i], (site >> i & 1) == 0);
      momentum.insert(momentum.end(), k[i].begin(), k[i].end());
      polarisation.insert(polarisation.end(), e.begin(), e.end());
    }
    importField(momenta.emplace_back(line), momentum);
    importField(polarisations.emplace_back(line), polarisation);
  }
  std::vector<double> amplitudes(line.volume());
  exportField(orderedAmplitude(momenta, polarisations), amplitudes);
  return amplitudes;
}

/// |A|^2 with negative helicity for the gluons whose bits are set.
double helicitySquare(const std::vector<double>& amplitudes, int gluons, unsigned negative) {
  const std::array<std::complex<double>, 4> powersOfI{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  std::complex<double> sum;
  for (unsigned site = 0; site < 1U << gluons; ++site) {
    sum += amplitudes[site] *
           powersOfI[(std::popcount(site) + 2 * std::popcount(site & negative)) % 4];
  }
  return std::ldexp(std::norm(sum), -gluons);
}

double invariantOf(const Four& a, const Four& b) {
  return 2 * (a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3]);
}

TEST_CASE("amplitudes match Parke and Taylor's, and are gauge invariant") {
  for (int n = 4; n <= 12; ++n) {
    CAPTURE(n);
    const std::vector<Four> k = randomMomenta(n);
    const std::vector<double> amplitudes = allAmplitudes(k);
    double ring = 1;
    for (int i = 0; i < n; ++i) ring *= std::abs(invariantOf(k[i], k[(i + 1) % n]));
    const auto parkeTaylor = [&](int i, int j) {
      return std::ldexp(std::pow(invariantOf(k[i], k[j]), 4) / ring, n - 2);
    };
    const double size = std::sqrt(parkeTaylor(0, 1));
    CHECK(std::sqrt(helicitySquare(amplitudes, n, 0)) < 1e-12 * size);
    for (int i = 0; i < n; ++i) {
      CHECK(std::abs(amplitudes[(1 << n) + i]) < 1e-12 * size);
      CHECK(std::sqrt(helicitySquare(amplitudes, n, 1U << i)) < 1e-12 * size);
      for (int j = 0; j < i; ++j) {
        const double found = std::sqrt(helicitySquare(amplitudes, n, 1U << i | 1U << j));
        CHECK(std::abs(found - std::sqrt(parkeTaylor(i, j))) < 1e-12 * size);
      }
    }
  }
}

TEST_CASE("six gluons have the amplitudes of an independent program, beyond Parke and Taylor's") {
  const std::vector<double> amplitudes = allAmplitudes({{-18, 0, 0, -18},
                                                        {-10, 0, 0, 10},
                                                        {3, 1, 2, 2},
                                                        {7, 2, -6, 3},
                                                        {9, 4, 8, -1},
                                                        {9, -7, -4, 4}});
  double squares = 0;
  for (int site = 0; site < 64; ++site) squares += amplitudes[site] * amplitudes[site];
  CHECK(std::abs(amplitudes[0] / -7.497247601687e-2 - 1) < 1e-11);
  CHECK(std::abs(squares / 3.143158698347e-1 - 1) < 1e-11);
}

TEST_CASE("an amplitude needs three gluons, each with a polarisation") {
  const std::vector<LatticeFourVector<double>> two(2);
  const std::vector<LatticeFourVector<double>> four(4);
  CHECK_THROWS_AS(orderedAmplitude(two, two), Error);
  CHECK_THROWS_AS(orderedAmplitude(four, two), Error);
}

}  // namespace
