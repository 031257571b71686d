#include "expansion.h"

#include <cmath>
#include <vector>

#include "../combinatorics.h"

namespace latjit::detail {
namespace {

enum Charge { kBaryon, kElectric, kStrange };

/// Stores the coefficients of x^power, x^(power + 2), ... in a / b, as far as `last`. Both are
/// series in their first variable alone, and that of b begins with x^lowest.
void storeRatio(NamedValues& values, const std::string& prefix, const Series& a, const Series& b,
                int lowest, int power, int last) {
  std::vector<double> ratio;
  for (int n = 0; n <= last; ++n) {
    double rest = a[{n + lowest, 0, 0}];
    for (int k = 0; k < n; ++k) rest -= ratio[k] * b[{n - k + lowest, 0, 0}];
    ratio.push_back(rest / b[{lowest, 0, 0}]);
  }
  for (int n = power; n <= last; n += 2) values[prefix + std::to_string(n)] = ratio[n];
}

}  // namespace

Series quarkPressure(const Series& logZ, const std::array<int, 4>& lattice) {
  const double nt = lattice[3];
  const double space = static_cast<double>(lattice[0]) * lattice[1] * lattice[2];
  Series pressure(logZ.order());
  for (const Powers& p : logZ.monomials()) {
    const int n = degreeOf(p);  // theta = -i (mu / T) / Nt, and terms of odd degree are zero
    pressure[p] = (n % 4 == 0 ? 1 : -1) * std::pow(nt, 3 - n) / space * logZ[p];
  }
  return pressure;
}

Series chargePressure(const Series& quarkPressure) {
  const int order = quarkPressure.order();
  constexpr double kThird = 1.0 / 3;
  return quarkPressure.at({Series::linear(order, {kThird, 2 * kThird, 0}),
                           Series::linear(order, {kThird, -kThird, 0}),
                           Series::linear(order, {kThird, -kThird, -1})});
}

NamedValues evenDerivatives(const Series& pressure) {
  NamedValues values;
  for (const Powers& p : pressure.monomials()) {
    if (degreeOf(p) == 0 || degreeOf(p) % 2 != 0) continue;
    values[std::to_string(p[0]) + std::to_string(p[1]) + std::to_string(p[2])] =
        factorial(p[0]) * factorial(p[1]) * factorial(p[2]) * pressure[p] + 0.0;  // never -0
  }
  return values;
}

NamedValues neutralExpansion(const Series& chargePressure, double r) {
  const int order = chargePressure.order();
  const Series charge = chargePressure.derivative(kElectric);
  const Series strangeness = chargePressure.derivative(kStrange);
  const Series excess = Series(charge).add(-r, chargePressure.derivative(kBaryon));

  // Each odd order of mu_Q and mu_S enters the two conditions through the same 2 x 2 matrix.
  constexpr Powers kQ{0, 1, 0}, kS{0, 0, 1};
  const double determinant = excess[kQ] * strangeness[kS] - excess[kS] * strangeness[kQ];
  std::array path{Series::linear(order, {1, 0, 0}), Series(order), Series(order)};
  NamedValues values;
  for (int n = 1; n < order; n += 2) {
    const Powers term{n, 0, 0};
    const double e = excess.at(path)[term], s = strangeness.at(path)[term];
    values["q" + std::to_string(n)] = path[kElectric][term] =
        (s * excess[kS] - e * strangeness[kS]) / determinant;
    values["s" + std::to_string(n)] = path[kStrange][term] =
        (e * strangeness[kQ] - s * excess[kQ]) / determinant;
  }

  const Series variance = charge.derivative(kElectric);
  const Series mean = charge.at(path);
  storeRatio(values, "R12Q_", mean, variance.at(path), 0, 1, order - 1);
  storeRatio(values, "R31Q_", variance.derivative(kElectric).at(path), mean, 1, 0, order - 4);
  return values;
}

}  // namespace latjit::detail
