// Division by multiplying and shifting is exact for every site index.
#include <doctest/doctest.h>

#include <random>

#include "codegen/lowering/arguments.h"

namespace {

constexpr std::int64_t kLargest = 0x7fffffff;

/// The error grows with n and matters just below a multiple, so the last multiple is the hardest.
bool isExact(std::int64_t d) {
  const latjit::detail::Divisor divisor(static_cast<int>(d));
  const std::int64_t last = kLargest / d * d;
  for (const std::int64_t n : {d - 1, d, last - 1, last, kLargest - 1, kLargest}) {
    if (n * divisor.multiplier >> divisor.shift != n / d) return false;
  }
  return true;
}

TEST_CASE("a Divisor is exact at the edges, up to 2^31") {
  std::vector<std::int64_t> divisors;
  std::mt19937 engine(1);
  for (int d = 1; d <= 100000; ++d) {
    divisors.insert(divisors.end(), {d, 1 + static_cast<std::int64_t>(engine() % kLargest)});
  }
  for (std::int64_t power = 2; power < kLargest; power *= 2) {
    divisors.insert(divisors.end(), {power - 1, power, power + 1, 2 * power - 1});
  }
  std::erase_if(divisors, isExact);
  CHECK(divisors.empty());
}

}  // namespace
