// The small dense side of FGMRES, and of polynomials that stand in for it.
#pragma once

#include <complex>
#include <vector>

namespace latjit::detail {

using Coefficients = std::vector<std::complex<double>>;

/// Minimises |c - H y| as the columns of H arrive. They may have any length.
class LeastSquares {
 public:
  explicit LeastSquares(Coefficients c = {});

  int columns() const { return static_cast<int>(columns_.size()); }
  void addColumn(Coefficients column);
  double residual() const;
  Coefficients solution() const;

  /// If H is that of Arnoldi's process: the roots of the polynomial that gives the residual.
  Coefficients harmonicRitzValues() const;

  /// For an Arnoldi relation N Z = V H with the residual V (c - H y): restarts it on the `count`
  /// smallest harmonic Ritz vectors and that residual (R. B. Morgan, SIAM J. Sci. Comput. 24 (2002)
  /// 20). Returns the new columns of V in terms of the old; all but the last also give those of Z.
  std::vector<Coefficients> deflate(int count);

 private:
  struct Rotation {
    void apply(Coefficients& column) const;

    int row;  // and the next
    std::complex<double> cosine;
    std::complex<double> sine;
  };

  Coefficients c_;
  std::vector<Coefficients> columns_;
  // The same after the rotations, which make H triangular.
  Coefficients rotatedC_;
  std::vector<Coefficients> triangle_;
  std::vector<Rotation> rotations_;
};

}  // namespace latjit::detail
