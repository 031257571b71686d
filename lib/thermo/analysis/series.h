// Power series in three variables, cut after a total degree of at most ThermoParams::kMaxOrder.
#pragma once

#include <latjit/thermo/estimates.h>

#include <array>
#include <span>

namespace latjit::detail {

using Powers = std::array<int, 3>;

constexpr int degreeOf(const Powers& p) { return p[0] + p[1] + p[2]; }
constexpr int termsThrough(int order) { return (order + 1) * (order + 2) * (order + 3) / 6; }

class Series {
 public:
  explicit Series(int order, double constant = 0) : order_(order), terms_{constant} {}
  /// The sum of slopes[i] x_i.
  static Series linear(int order, const std::array<double, 3>& slopes);

  int order() const { return order_; }
  /// Those of its terms, by rising degree.
  std::span<const Powers> monomials() const;
  double& operator[](const Powers& p);
  double operator[](const Powers& p) const;

  /// Adds `factor` times `other`.
  Series& add(double factor, const Series& other);
  /// Adds the product of a and b. It is fastest if `a` has the fewer terms.
  Series& addProduct(const Series& a, const Series& b);
  Series operator*(const Series& other) const { return Series(order_).addProduct(*this, other); }

  /// With the terms of even and of odd degree multiplied by these.
  Series weighted(double even, double odd) const;
  Series derivative(int variable) const;
  /// With x_i replaced by arguments[i], which have no constant term.
  Series at(const std::array<Series, 3>& arguments) const;

 private:
  int order_;
  std::array<double, termsThrough(ThermoParams::kMaxOrder)> terms_;
};

}  // namespace latjit::detail
