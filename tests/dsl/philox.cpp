// The counter-based generator is Philox4x32-10, addressed as the manual says.
#include <cmath>
#include <numbers>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;
using Words = std::array<std::uint32_t, 4>;

Words plainPhilox(Words x, std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round, key[0] += 0x9e3779b9, key[1] += 0xbb67ae85) {
    const std::uint64_t a = std::uint64_t{0xd2511f53} * x[0];
    const std::uint64_t b = std::uint64_t{0xcd9e8d57} * x[2];
    x = {std::uint32_t(b >> 32) ^ x[1] ^ key[0], std::uint32_t(b),
         std::uint32_t(a >> 32) ^ x[3] ^ key[1], std::uint32_t(a)};
  }
  return x;
}

std::array<double, 2> plainUniform(const RandomAddress& at, std::uint64_t site,
                                   std::uint64_t entry) {
  const std::uint64_t low = at.firstSite + site + (entry << 48);
  const Words x = plainPhilox({std::uint32_t(low), std::uint32_t(low >> 32),
                               std::uint32_t(at.stream), std::uint32_t(at.stream >> 32)},
                              {std::uint32_t(at.seed), std::uint32_t(at.seed >> 32)});
  const auto fraction = [&](int i) {
    return (double((std::uint64_t{x[i + 1]} << 32 | x[i]) >> 12) + 0.5) * 0x1p-52;
  };
  return {fraction(0), fraction(2)};
}

constexpr RandomAddress kFarAddress{0xf123456789abcdef, 0x8877665544332211, 0x7654fffffff0};

template <class Field>
void checkUniformNoise(const Geometry& geometry) {
  constexpr int kWords = detail::kSite<typename Field::Site>.words();
  std::vector<double> found(geometry.volume() * kWords);
  exportField(Field(uniformNoise<Field>(kFarAddress, geometry)), found);
  std::vector<double> expected;
  for (std::int64_t site = 0; site < geometry.volume(); ++site) {
    for (int word = 0; word < kWords; ++word) {
      expected.push_back(plainUniform(kFarAddress, site, word / 2)[word % 2]);
    }
  }
  CHECK(found == expected);
}

TEST_CASE("the reference for Philox gives the known answers of Random123") {
  CHECK(plainPhilox({}, {}) == Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(plainPhilox({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}) ==
        Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(plainPhilox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}) ==
        Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("noise has the bits of that reference in any dimension") {
  onEachBackend([] {
    const Backend backend = defaultGeometry().backend();
    checkUniformNoise<LatticeReal>(Geometry({70}, backend));
    checkUniformNoise<LatticeColorVector>(Geometry({2, 3, 2, 4, 2}, backend));
    checkUniformNoise<LatticePropagator>(defaultGeometry());
    CHECK_THROWS_AS(uniformNoise<LatticeReal>({.firstSite = (std::int64_t{1} << 48) - 1}), Error);
  });
}

TEST_CASE("Gaussian noise is the Box-Muller transform of uniform noise") {
  onEachBackend([] {
    const auto z = gaussianNoise<LatticeComplex>(kFarAddress);
    const auto [u, v] = plainUniform(kFarAddress, 5, 0);
    const Complex found = peekSite(z, {1, 1, 0, 0});
    const double radius = std::sqrt(-2 * std::log(u));
    CHECK(std::abs(toDouble(real(found)) - radius * std::cos(2 * std::numbers::pi * v)) < 1e-14);
    CHECK(std::abs(toDouble(imag(found)) - radius * std::sin(2 * std::numbers::pi * v)) < 1e-14);
  });
}

TEST_CASE("a Philox seed makes each draw a stream, and is saved and restored") {
  onEachBackend([] {
    RNG::setrn(Seed::philox(0, 41));
    LatticeReal x;
    random(x, rb[1]);
    CHECK(toDouble(peekSite(x, {1, 0, 0, 0})) == plainUniform({0, 41}, 1, 0)[0]);
    Real single;
    random(single);
    CHECK(toDouble(single) == plainUniform({0, 42}, 0, 0)[0]);
    Seed seed;
    RNG::savern(seed);
    CHECK(seed == Seed::philox(0, 43));
    CHECK_THROWS_AS(seed.limbs(), Error);
    RNG::setrn(11);
  });
}

}  // namespace
}  // namespace test
