// The tridiagonal matrix of the Lanczos recurrence, from the coefficients of CG:
//
//   T_kk = 1 / alpha_k + beta_(k-1) / alpha_(k-1)        T_k,k+1 = sqrt(beta_k) / alpha_k
#pragma once

#include <vector>

namespace latjit::detail {

class RitzValues {
 public:
  /// Of the next iteration.
  void add(double alpha, double beta);
  int size() const { return static_cast<int>(diagonal_.size()); }
  /// The eigenvalue of T that has so many below it.
  double value(int number) const;

 private:
  int countBelow(double bound) const;

  std::vector<double> diagonal_;
  std::vector<double> squaresBefore_;  // T_k,k-1 squared
  double alpha_ = 1;                   // of the last iteration
  double beta_ = 0;
};

}  // namespace latjit::detail
