#include "spectrum.h"

#include <algorithm>

namespace latjit::detail {

// By bisection: the pivots of the matrix less y have one negative sign for each eigenvalue below y.
double Tridiagonal::eigenvalue(int rank) const {
  constexpr int kHalvings = 100;
  double low = 0;
  double high = std::ranges::max(diagonal) + 2 * std::ranges::max(beside);
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (low + high) / 2;
    int below = 0;
    double pivot = 1;
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
      pivot = diagonal[row] - middle - beside[row] * beside[row] / pivot;
      if (pivot < 0) ++below;
    }
    (below > rank ? high : low) = middle;
  }
  return high;
}

}  // namespace latjit::detail
