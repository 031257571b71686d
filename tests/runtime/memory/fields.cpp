// Fields under a small pool behave as under none.
#include <latjit/error.h>
#include <latjit/options.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <random>

#include "runtime/profile/profile.h"
#include "tests/dsl/backends.h"

namespace {

using namespace latjit;
using namespace test;

constexpr std::size_t kFermionBytes = 4 * 4 * 4 * 8 * 24 * sizeof(double);
constexpr int kEach = 6;  // fields of each type in a random sequence

/// Limits the pool for as long as it lives, and starts the high-water mark anew.
struct Limit {
  explicit Limit(std::size_t bytes, std::size_t element = 0) {
    setOptions({.poolBytes = 1});
    setOptions({.poolBytes = bytes, .maxPoolElementBytes = element});
    detail::counters().poolHighWater = 0;
  }
  ~Limit() { setOptions({}); }
};

/// Returns everything that it read on the way.
Words randomSequence(unsigned seed) {
  std::mt19937 engine(seed);
  const auto pick = [&](int count = kEach) { return static_cast<int>(engine() % count); };
  RNG::setrn(11);
  std::array<std::optional<LatticeFermion>, kEach> psi;
  std::array<LatticeColorMatrixF, kEach> u;
  std::array<LatticeReal, kEach> r;
  LatticeFermion odd(rb[1]);
  Batch<LatticeFermion> batch(5);
  Words seen;
  const auto note = [&](const Words& words) {
    seen.insert(seen.end(), words.begin(), words.end());
  };
  const auto fermion = [&]() -> LatticeFermion& {
    std::optional<LatticeFermion>& slot = psi[pick()];
    if (!slot) gaussian(slot.emplace());
    return *slot;
  };
  for (int i = 0; i < kEach; ++i) random(u[i]), random(r[i]);
  for (int step = 0; step < 400; ++step) {
    LatticeFermion& a = fermion();
    LatticeFermion& b = fermion();
    LatticeFermion& c = fermion();
    const int i = pick();
    const int j = pick();
    const multi1d<int> site{pick(4), pick(4), pick(4), pick(8)};
    const std::vector<std::function<void()>> moves{
        [&] { psi[i].reset(); },
        [&] { a = b; },
        [&] { u[i] = u[j]; },
        [&] { a = 0.25 * (u[i] * shift(b, FORWARD, 3)) + r[j] * a; },
        [&] { a[rb[i % 2]] = b; },
        [&] { odd = shift(a, BACKWARD, 0); },
        [&] { a[rb[1]] = odd; },
        [&] { r[i] = 1 / (1 + localNorm2(a)); },
        [&] { batch[pick(5)] = a; },
        [&] { batch = r[i] * batch + a; },
        [&] { note(wordsOf(sumEach(localNorm2(batch))[j % 5])); },
        [&] { note(wordsOf(innerProduct(a, b))); },
        [&] { note(wordsOf(peekSite(a, site))); },
        [&] { pokeSite(a, peekSite(b, site), site); },
        [&] { importField(r[i], wordsOf(r[j])); },
        [&] { note(wordsOf(a)); },
        [&] {
          Pending<Double> norm;
          fuse([&] {
            a = 0.5 * a + b;
            c = r[i] * c;
            batch[0] -= batch[1];
            norm = later::norm2(c);
          });
          note(wordsOf(norm.get()));
        }};
    moves[pick(static_cast<int>(moves.size()))]();
  }
  for (int i = 0; i < 5; ++i) note(wordsOf(batch[i]));
  return seen;
}

TEST_CASE("a random sequence under a tiny pool equals an unbounded run") {
  onEachBackend([] {
    for (const unsigned seed : {1, 2, 3}) {
      const Words expected = randomSequence(seed);
      const std::size_t bytes = (2 + seed) * kFermionBytes;
      const Limit limit(bytes, seed == 2 ? kFermionBytes / 2 : 0);
      const std::int64_t spills = statistics().spills;
      CHECK((randomSequence(seed) == expected));
      CHECK(statistics().spills > spills + 100);
      CHECK(statistics().poolHighWater <= static_cast<std::int64_t>(bytes));
    }
  });
}

TEST_CASE("a statement that cannot fit says how much it needs, and loses no field") {
  onEachBackend([] {
    auto a = gaussianOf<LatticeFermion>();
    const LatticeFermion copy = a;
    const auto b = gaussianOf<LatticeFermion>();
    const auto c = gaussianOf<LatticeFermion>();
    const Words before = wordsOf(a);
    {
      const Limit limit(3 * kFermionBytes - 1);
      CHECK_THROWS_WITH(a = b + c, doctest::Contains(std::to_string(3 * kFermionBytes).c_str()));
      CHECK((wordsOf(a) == before && wordsOf(copy) == before));
    }
    const Limit exact(3 * kFermionBytes);
    CHECK_NOTHROW(a = b + c);
  });
}

TEST_CASE("a fuse block that does not fit runs statement by statement") {
  onEachBackend([] {
    std::array<LatticeFermion, 4> x;
    const LatticeReal one = 1;
    const auto launches = [&] {
      const std::int64_t before = statistics().launches;
      fuse([&] {
        for (LatticeFermion& field : x) field = one * timesI(field);
      });
      return statistics().launches - before;
    };
    for (LatticeFermion& field : x) gaussian(field);
    const Words expected = wordsOf(-x[0]);
    CHECK(launches() == 1);
    const Limit limit(2 * kFermionBytes);
    CHECK(launches() == 4);
    CHECK((wordsOf(x[0]) == expected));
  });
}

TEST_CASE("the high-water mark is flat from the second repetition on") {
  onEachBackend([] {
    const Limit none(0);
    randomSequence(4);
    randomSequence(4);
    const std::int64_t mark = statistics().poolHighWater;
    for (int i = 0; i < 3; ++i) randomSequence(4);
    CHECK(statistics().poolHighWater == mark);
  });
}

TEST_CASE("a field above 4 GiB" * doctest::skip(std::getenv("LATJIT_FULL_TESTS") == nullptr)) {
  onEachBackend({48, 48, 48, 208}, [] {
    const Limit none(0);
    const LatticeFermion one = [] {
      Fermion value;
      for (int i = 0; i < 24; ++i) value.words()[i] = 1;
      return LatticeFermion(value * Layout::latticeCoordinate(3));
    }();
    CHECK(statistics().poolHighWater > std::int64_t{1} << 32);
    CHECK(toDouble(norm2(one)) == 24.0 * 48 * 48 * 48 * (207.0 * 208 * 415 / 6));
    CHECK(wordsOf(peekSite(one, {47, 47, 46, 207})) == Words(24, 207));
    CHECK(wordsOf(peekSite(one, {47, 47, 47, 207})) == Words(24, 207));
  });
}

}  // namespace
