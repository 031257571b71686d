#include "ritz_values.h"

#include <algorithm>
#include <limits>

namespace latjit::detail {

void RitzValues::add(double alpha, double beta) {
  diagonal_.push_back(1 / alpha + beta_ / alpha_);
  squaresBefore_.push_back(beta_ / (alpha_ * alpha_));
  alpha_ = alpha;
  beta_ = beta;
}

/// T - bound has as many negative pivots as negative eigenvalues.
int RitzValues::countBelow(double bound) const {
  int count = 0;
  double pivot = 1;
  for (int k = 0; k < size(); ++k) {
    pivot = diagonal_[k] - bound - squaresBefore_[k] / pivot;
    if (pivot == 0) pivot = std::numeric_limits<double>::min();
    if (pivot < 0) ++count;
  }
  return count;
}

/// T is positive, so no entry is larger than the largest on the diagonal.
double RitzValues::value(int number) const {
  constexpr int kBisections = 56;
  double low = 0;
  double high = 3 * std::ranges::max(diagonal_);
  for (int i = 0; i < kBisections; ++i) {
    const double middle = (low + high) / 2;
    (countBelow(middle) > number ? high : low) = middle;
  }
  return high;
}

}  // namespace latjit::detail
