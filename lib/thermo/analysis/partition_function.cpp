#include "partition_function.h"

#include <cmath>

#include "../combinatorics.h"

namespace latjit::detail {
namespace {

Series quarkWeightExponent(const TraceEstimate& estimate, int order) {
  Series f(order);
  for (int n = 1; n <= order; ++n) {
    const double sign = (n + 1) / 2 % 2 == 0 ? 1 : -1;  // i^n, and another i if n is odd
    const double factor = sign / (4 * factorial(n));
    f[{n, 0, 0}] = f[{0, n, 0}] = factor * estimate[0][n];
    f[{0, 0, n}] = factor * estimate[1][n];
  }
  return f;
}

/// The even part of exp(even E + odd O), where F = E + O by degree. From R estimates of a series,
/// its k-th power over k! is estimated by their elementary symmetric polynomial of degree k,
/// divided by R (R - 1) ... (R - k + 1).
Series unbiasedExponential(std::span<const TraceEstimate> vectors, int order, int even, int odd) {
  std::vector symmetric(order + 1, Series(order));
  symmetric[0] = Series(order, 1);
  for (const TraceEstimate& estimate : vectors) {
    const Series f = quarkWeightExponent(estimate, order).weighted(even, odd);
    for (int k = order; k > 0; --k) symmetric[k].addProduct(f, symmetric[k - 1]);
  }
  Series result(order);
  double choices = 1;
  for (int k = 0; k <= order; ++k) {
    result.add(1 / choices, symmetric[k]);
    choices *= static_cast<double>(vectors.size()) - k;
  }
  return result.weighted(1, 0);
}

/// The moment of order n less the cumulant of order n, from those of lower orders.
Series reducibleMoment(const NoiseCumulants& cumulants, const std::vector<Series>& moments, int n) {
  Series sum(moments[0].order());
  for (int k = 1; k < n; ++k) sum.add(binomial(n - 1, k - 1), cumulants[k - 1] * moments[n - k]);
  return sum;
}

}  // namespace

NoiseCumulants cumulantsFromNoise(std::span<const TraceEstimate> vectors, int order) {
  std::vector moments{Series(order, 1)};
  NoiseCumulants cumulants;
  for (int n = 1; n <= order / 2; ++n) {
    // Y^n = exp(n E) cosh^n O, whose terms j and n - j have the same even part.
    Series power(order);
    for (int j = 0; 2 * j <= n; ++j) {
      const double weight = std::ldexp(binomial(n, j), 2 * j == n ? -n : 1 - n);
      power.add(weight, unbiasedExponential(vectors, order, n, n - 2 * j));
    }
    moments.push_back(power);
    cumulants.push_back(power.add(-1, reducibleMoment(cumulants, moments, n)));
  }
  cumulants[0][{0, 0, 0}] = 0;
  return cumulants;
}

NoiseCumulants cumulantsWithoutNoise(const TraceEstimate& exact, int order) {
  const Series f = quarkWeightExponent(exact, order);
  NoiseCumulants cumulants(order / 2, Series(order));
  Series power = f;
  for (int k = 1; k <= order; ++k, power = f * power)
    cumulants[0].add(1 / factorial(k), power.weighted(1, 0));
  return cumulants;
}

Series logPartitionFunction(const NoiseCumulants& sum, int count) {
  const int order = sum[0].order();
  NoiseCumulants ofMean;
  std::vector moments{Series(order, 1)};  // the powers of Z - 1
  Series logarithm(order);
  for (int n = 1; n <= order / 2; ++n) {
    ofMean.push_back(Series(order).add(std::pow(count, -n), sum[n - 1]));
    moments.push_back(reducibleMoment(ofMean, moments, n).add(1, ofMean.back()));
    logarithm.add((n % 2 == 1 ? 1.0 : -1.0) / n, moments.back());
  }
  return logarithm;
}

}  // namespace latjit::detail
