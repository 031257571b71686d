#include "series.h"

#include <vector>

namespace latjit::detail {
namespace {

constexpr int kTerms = termsThrough(ThermoParams::kMaxOrder);

constexpr int indexOf(const Powers& p) {
  const int rest = p[1] + p[2];
  return termsThrough(degreeOf(p) - 1) + rest * (rest + 1) / 2 + p[2];
}

constexpr auto kMonomials = [] {
  std::array<Powers, kTerms> all{};
  for (int i = 0; i <= ThermoParams::kMaxOrder; ++i)
    for (int j = 0; i + j <= ThermoParams::kMaxOrder; ++j)
      for (int k = 0; i + j + k <= ThermoParams::kMaxOrder; ++k)
        all[indexOf({i, j, k})] = {i, j, k};
  return all;
}();

}  // namespace

Series Series::linear(int order, const std::array<double, 3>& slopes) {
  Series result(order);
  for (int i = 0; i < 3; ++i) result.terms_[1 + i] = slopes[i];
  return result;
}

std::span<const Powers> Series::monomials() const {
  return std::span(kMonomials).first(termsThrough(order_));
}

double& Series::operator[](const Powers& p) { return terms_[indexOf(p)]; }
double Series::operator[](const Powers& p) const { return terms_[indexOf(p)]; }

Series& Series::add(double factor, const Series& other) {
  for (int i = 0; i < termsThrough(order_); ++i) terms_[i] += factor * other.terms_[i];
  return *this;
}

Series& Series::addProduct(const Series& a, const Series& b) {
  for (int i = 0; i < termsThrough(order_); ++i) {
    if (a.terms_[i] == 0) continue;
    const Powers& p = kMonomials[i];
    for (int j = 0; j < termsThrough(order_ - degreeOf(p)); ++j) {
      if (b.terms_[j] == 0) continue;
      const Powers& q = kMonomials[j];
      terms_[indexOf({p[0] + q[0], p[1] + q[1], p[2] + q[2]})] += a.terms_[i] * b.terms_[j];
    }
  }
  return *this;
}

Series Series::weighted(double even, double odd) const {
  Series result = *this;
  for (const Powers& p : monomials()) result[p] *= degreeOf(p) % 2 == 0 ? even : odd;
  return result;
}

Series Series::derivative(int variable) const {
  Series result(order_);
  for (const Powers& p : monomials()) {
    Powers lower = p;
    if (lower[variable]-- > 0) result[lower] = p[variable] * (*this)[p];
  }
  return result;
}

Series Series::at(const std::array<Series, 3>& arguments) const {
  std::array<std::vector<Series>, 3> powers;
  for (int i = 0; i < 3; ++i) {
    powers[i].emplace_back(order_, 1);
    for (int n = 0; n < order_; ++n) powers[i].push_back(arguments[i] * powers[i][n]);
  }
  Series result(order_);
  for (const Powers& p : monomials()) {
    if ((*this)[p] != 0)
      result.add((*this)[p], powers[0][p[0]] * powers[1][p[1]] * powers[2][p[2]]);
  }
  return result;
}

}  // namespace latjit::detail
