// The Lanczos recurrence with no basis kept, on each slice. Its Ritz values and their weights are a
// Gauss quadrature of the density of eigenvalues, even after the vectors have lost orthogonality.
#pragma once

#include "slice_space.h"

namespace latjit::detail {

struct Quadrature {
  std::vector<double> nodes;  // rising
  std::vector<double> weights;
};

class Tridiagonalisation {
 public:
  /// The first step throws if A is not Hermitian to `tolerance`.
  Tridiagonalisation(SliceSpace& space, const Ref& start, double tolerance);

  void extendTo(int steps) {
    for (; steps_ < steps; ++steps_) step();
  }
  /// Without weights, it costs the square of the steps instead of their cube.
  Quadrature quadrature(int slice, bool withWeights = true) const;

 private:
  void step();
  void checkHermitian(std::complex<double> expectation, double size) const;

  SliceSpace& space_;
  double tolerance_;
  int steps_ = 0;
  std::vector<std::vector<double>> diagonal_;  // by slice
  std::vector<std::vector<double>> offDiagonal_;
  PerSlice minusBeta_;
  Ref last_;
  Ref beforeLast_;
};

}  // namespace latjit::detail
