// Counts for small arguments, which are exact.
#pragma once

namespace latjit::detail {

constexpr double factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
constexpr double binomial(int n, int k) { return factorial(n) / (factorial(k) * factorial(n - k)); }

}  // namespace latjit::detail
