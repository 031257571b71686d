// Short polynomials that stand for power series on an interval.
#pragma once

#include <functional>
#include <vector>

#include "codegen/ir/value.h"

namespace latjit::ir {

class Polynomial {
 public:
  /// Shortens the sum of coefficient(n) x^n to `terms` terms by Chebyshev economization, which is
  /// close to the best fit on [from, to]. The series must converge at least like 4^-n there. Only
  /// + - * / of doubles are used, so every host finds the same bits.
  Polynomial(int terms, double from, double to, const std::function<double(int)>& coefficient);

  Value operator()(Value x) const;

 private:
  std::vector<double> coefficients_;
};

double inverseFactorial(int n);
/// (-1)^n
inline double alternating(int n) { return n % 2 == 0 ? 1 : -1; }

}  // namespace latjit::ir
