// Rational approximations to powers, for rational HMC.
#pragma once

#include <vector>

namespace latjit {

/// R(y) = norm + sum over i of residues[i] / (y + poles[i])
struct PartialFractions {
  double norm = 0;
  std::vector<double> residues{};
  std::vector<double> poles{};

  double operator()(double y) const;
  bool operator==(const PartialFractions&) const = default;
};

struct RationalApproximation {
  PartialFractions function;
  PartialFractions reciprocal;
  /// The range in which it holds. Both are 0 if that is not known.
  double lower = 0;
  double upper = 0;
  double error = 0;  // the largest relative error in the range, if that is known

  bool operator==(const RationalApproximation&) const = default;
};

/// (y + shift)^(numerator / denominator)
struct ShiftedPower {
  int numerator = 1;
  int denominator = 1;
  double shift = 0;
};

/// The ratio of two polynomials of this degree with the least maximum relative error from the
/// product of the factors on [lower, upper], and its exact reciprocal. Poles are in rising order.
/// It is collective, and results are kept in the cache. Throws if a pole or zero is not real.
RationalApproximation remez(const std::vector<ShiftedPower>& factors, double lower, double upper,
                            int degree);

}  // namespace latjit
