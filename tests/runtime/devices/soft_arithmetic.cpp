// The routines for old processors give the bits of the C library, which rounds these correctly.
#include "runtime/devices/soft_arithmetic.h"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <limits>
#include <random>

namespace {

using latjit::detail::kSoftArithmetic;

template <class W>
bool sameWord(W a, W b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

/// Few bits make ties, and the extremes make overflow and underflow.
template <class W>
W awkwardWord(std::mt19937_64& random) {
  using Limits = std::numeric_limits<W>;
  const W sign = random() % 2 == 0 ? 1 : -1;
  const std::array<W, 6> special{0,
                                 Limits::infinity(),
                                 Limits::quiet_NaN(),
                                 Limits::max(),
                                 Limits::min(),
                                 Limits::denorm_min()};
  if (random() % 16 == 0) return sign * special[random() % special.size()];
  std::uint64_t bits = random();
  for (auto thinnings = random() % 5; thinnings > 0; --thinnings) bits &= random();
  if (random() % 4 == 0) bits = ~bits;
  const W significand = 1 + static_cast<W>(bits >> (65 - Limits::digits)) * Limits::epsilon();
  const int most = random() % 4 == 0 ? Limits::max_exponent + Limits::digits : Limits::digits;
  return sign * std::ldexp(significand, static_cast<int>(random() % (2 * most)) - most);
}

template <class W, class Vector>
int mismatches(const latjit::detail::SoftArithmetic::Routines<Vector>& routines) {
  constexpr int kLanes = sizeof(Vector) / sizeof(W);
  std::mt19937_64 random(1);
  int count = 0;
  for (int trial = 0; trial < 500'000; ++trial) {
    Vector a{}, b{}, c{};
    for (int i = 0; i < kLanes; ++i) {
      for (Vector* x : {&a, &b, &c}) (*x)[i] = awkwardWord<W>(random);
      if (trial % 4 == 0) c[i] = -a[i] * b[i] * (1 + (trial % 8 == 0 ? 0 : c[i]));  // cancels
    }
    const Vector fused = routines.fma(a, b, c);
    const Vector down = routines.floor(a);
    const Vector cut = routines.trunc(a);
    for (int i = 0; i < kLanes; ++i) {
      count += !sameWord<W>(fused[i], std::fma(a[i], b[i], c[i])) +
               !sameWord<W>(down[i], std::floor(a[i])) + !sameWord<W>(cut[i], std::trunc(a[i]));
    }
  }
  return count;
}

TEST_CASE("multiply-adds in software round once") {
  CHECK(mismatches<float>(kSoftArithmetic.floats) == 0);
  CHECK(mismatches<double>(kSoftArithmetic.doubles) == 0);
}

}  // namespace
