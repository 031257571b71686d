// Layers with b_s + c_s = 1 / x_s approximate the sign function by (1 - rho) / (1 + rho), where
// rho(x) is the product of (x_s - x) / (x_s + x).
#include <fmt/format.h>
#include <latjit/fermion/domain_wall.h>

#include <cmath>
#include <numbers>
#include <utility>

namespace latjit {
namespace {

/// Jacobi's dn at a fraction of its quarter period, where it falls from 1 to `least`. By the
/// arithmetic-geometric mean: Abramowitz and Stegun, 16.4.
double jacobiDn(double fraction, double least) {
  std::vector<double> ratios;  // c_n / a_n
  for (double a = 1, b = least; ratios.empty() || ratios.back() > 1e-15;) {
    ratios.push_back((a - b) / (a + b));
    const double mean = (a + b) / 2;
    b = std::sqrt(std::exchange(a, mean) * b);
  }
  double angle = std::ldexp(fraction * std::numbers::pi / 2, static_cast<int>(ratios.size()));
  for (auto ratio = ratios.rbegin(); ratio != ratios.rend(); ++ratio)
    angle = (angle + std::asin(*ratio * std::sin(angle))) / 2;
  return std::hypot(std::cos(angle), least * std::sin(angle));
}

/// Zolotarev's rho swings between delta and -delta. The approximation is centred on 1 by a factor,
/// after which it is 1 where that rho is -delta^2.
std::vector<double> unitPoints(int count, double lower, double upper) {
  const auto point = [&](double place) { return lower / jacobiDn(place / count, lower / upper); };
  std::vector<double> zeros(count);
  for (int s = 0; s < count; ++s) zeros[s] = point(s + 0.5);
  const auto rho = [&](double x) {
    double product = 1;
    for (const double z : zeros) product *= (z - x) / (z + x);
    return product;
  };
  const double level = -rho(lower) * rho(lower);
  std::vector<double> points(count);
  for (int s = 0; s < count; ++s) {
    double below = point(s);
    double above = point(s + 1);
    for (int step = 0; step < 100; ++step) {
      points[s] = std::sqrt(below * above);
      ((rho(points[s]) > level) == (s % 2 == 0) ? below : above) = points[s];
    }
  }
  return points;
}

}  // namespace

WallCoefficients moebiusCoefficients(int layers, double b, double c) {
  if (layers < 2 || layers > LayerMatrix::kMostLayers) {
    throw Error(fmt::format("domain-wall quarks need 2 to {} layers, not {}",
                            LayerMatrix::kMostLayers, layers));
  }
  return {std::vector(layers, b), std::vector(layers, c)};
}

WallCoefficients zolotarevCoefficients(int layers, double b, double c, double lower, double upper) {
  WallCoefficients coefficients = moebiusCoefficients(layers, b, c);
  if (!(lower > 0 && lower < upper && lower / upper > 1e-12)) {
    throw Error(fmt::format(
        "Zolotarev's approximation needs a range with 0 < lower < upper < 1e12 lower, not {} to {}",
        lower, upper));
  }
  for (int s = 0; const double x : unitPoints(layers, lower, upper)) {
    coefficients.b[s] = ((b + c) / x + (b - c)) / 2;
    coefficients.c[s++] = ((b + c) / x - (b - c)) / 2;
  }
  return coefficients;
}

}  // namespace latjit
