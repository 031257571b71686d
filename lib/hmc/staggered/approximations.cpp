#include "approximations.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace latjit::detail {
namespace {

void checkDeterminant(const StaggeredDeterminant& determinant) {
  constexpr int kTastes = 4;
  const auto [mass, flavours, heavierMass] = determinant;
  if (!(mass > 0) || !std::isfinite(mass)) {
    throw Error(
        fmt::format("a dynamical staggered quark needs a finite mass above 0, not {}", mass));
  }
  if (flavours < 1 || flavours > kTastes) {
    throw Error(fmt::format(
        "one staggered determinant stands for 1 to 4 flavours, not {}: use several for more",
        flavours));
  }
  if (heavierMass && !(*heavierMass > mass && std::isfinite(*heavierMass))) {
    throw Error(
        fmt::format("the mass {} that divides a determinant must be finite and above its own, {}",
                    *heavierMass, mass));
  }
}

/// A square root on a range of this ratio has Zolotarev's error, 4 exp(-pi^2 (2n + 1) / ln(16
/// ratio)) at degree n. The other powers that occur are at most 6 times better.
int leastDegree(double ratio, double error) {
  const double decay = std::numbers::pi * std::numbers::pi / std::log(16 * ratio);
  return std::max(1, static_cast<int>(std::log(1 / error) / (2 * decay) - 0.5));
}

}  // namespace

RationalApproximation approximateInversePower(const StaggeredDeterminant& determinant,
                                              int denominator, double largest, double error) {
  constexpr double kLeastError = 1e-15;
  checkDeterminant(determinant);
  if (!(error >= kLeastError && error < 1)) {
    throw Error(
        fmt::format("the error of a rational approximation must be from {} to below 1, not {}",
                    kLeastError, error));
  }
  if (!(largest > 0) || !std::isfinite(largest)) {
    throw Error(fmt::format("the largest eigenvalue must be finite and above 0, not {}", largest));
  }
  const auto [mass, flavours, heavierMass] = determinant;
  const double lower = mass * mass;
  const double upper = lower + largest;
  const double gap = heavierMass ? *heavierMass * *heavierMass - lower : 0;
  if (flavours == denominator) {
    const auto exact =
        heavierMass ? PartialFractions{1, {gap}, {0}} : PartialFractions{0, {1}, {0}};
    return {exact, {}, lower, upper};
  }

  std::vector<ShiftedPower> factors{{-flavours, denominator}};
  double ratio = upper / lower;
  if (heavierMass) {
    factors.push_back({flavours, denominator, gap});
    ratio *= (lower + gap) / (upper + gap);  // the range of y / (y + gap)
  }
  for (int degree = leastDegree(ratio, error);; ++degree) {
    RationalApproximation approximation = remez(factors, lower, upper, degree);
    if (approximation.error <= error) return approximation;
  }
}

}  // namespace latjit::detail
