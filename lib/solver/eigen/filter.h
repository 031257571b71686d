// The polynomial p(A) = T_degree((centre - A) / halfWidth). It lies within [-1, 1] on the unwanted
// part of the spectrum, and rises steeply below it. The degree is odd, so an eigenvalue above the
// estimated top is never taken for a low one.
#pragma once

#include <optional>

#include "slice_space.h"

namespace latjit::detail {

class ChebyshevFilter {
 public:
  /// Estimates the density of eigenvalues from a random vector, and leaves well over `wanted` of
  /// them below the cut. Throws if A is not Hermitian to `tolerance`.
  ChebyshevFilter(SliceSpace& space, int wanted, double tolerance);

  Ref apply(const Ref& x) const;

  int degree() const { return degree_; }
  /// The largest |eigenvalue|, roughly.
  double radius(int slice) const { return radius_[slice]; }
  /// Below this, p falls monotonically.
  double cut(int slice) const;
  /// The residual under p(A), of a vector with this Ritz value, that means a residual of at most 1
  /// under A / radius.
  double residualScale(double ritzValue) const { return degree_ == 1 ? 1 : (ritzValue - 1) / 2; }

 private:
  SliceSpace& space_;
  int degree_ = 1;
  PerSlice centre_;
  PerSlice halfWidth_;
  PerSlice radius_;
  std::optional<StepFactors> first_;
  std::optional<StepFactors> later_;
};

}  // namespace latjit::detail
