#include "codegen/rules/elementary/polynomial.h"

namespace latjit::ir {
namespace {

constexpr int kSeriesTerms = 32;

/// The Chebyshev polynomials of [from, to], scaled so that the leading coefficient is 1.
std::vector<std::vector<double>> monicChebyshev(double from, double to) {
  const double centre = (from + to) / 2;
  const double radius = (to - from) / 2;
  std::vector<std::vector<double>> all{{1}, {-centre, 1}};
  for (int n = 2; n < kSeriesTerms; ++n) {
    const double weight = radius * radius / (n == 2 ? 2 : 4);
    std::vector<double> next = all[n - 1];
    next.insert(next.begin(), 0);
    for (int i = 0; i < n; ++i) next[i] -= centre * all[n - 1][i];
    for (int i = 0; i < n - 1; ++i) next[i] -= weight * all[n - 2][i];
    all.push_back(next);
  }
  return all;
}

}  // namespace

Polynomial::Polynomial(int terms, double from, double to,
                       const std::function<double(int)>& coefficient) {
  const auto chebyshev = monicChebyshev(from, to);
  std::vector<double> change(kSeriesTerms);  // summed apart, so that a coefficient rounds once
  for (int n = kSeriesTerms - 1; n >= terms; --n) {
    const double leading = coefficient(n) + change[n];
    for (int i = 0; i < n; ++i) change[i] -= leading * chebyshev[n][i];
  }
  for (int n = 0; n < terms; ++n) coefficients_.push_back(coefficient(n) + change[n]);
}

Value Polynomial::operator()(Value x) const {
  Value sum = constant(x.type, coefficients_.back());
  for (auto next = coefficients_.rbegin() + 1; next != coefficients_.rend(); ++next) {
    sum = fma(sum, x, constant(x.type, *next));
  }
  return sum;
}

double inverseFactorial(int n) {
  double factorial = 1;
  for (int i = 2; i <= n; ++i) factorial *= i;
  return 1 / factorial;
}

}  // namespace latjit::ir
