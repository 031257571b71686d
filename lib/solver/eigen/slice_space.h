// The vectors of an eigenproblem, in which every scalar has a value for each slice.
#pragma once

#include <latjit/solver/eigen.h>

#include <vector>

namespace latjit::detail {

using PerSlice = std::vector<double>;

/// The coefficients of a A x + b x + c y, on the device.
struct StepFactors {
  Expr<Real::Site> a;
  Expr<Real::Site> b;
  Expr<Real::Site> c;
};

class SliceSpace {
 public:
  SliceSpace(const Operator& op, const EigenParams& params);

  int slices() const { return slices_; }
  /// Of one slice.
  std::int64_t dimension() const { return dimension_; }
  double epsilon() const { return epsilon_; }
  std::int64_t applications() const { return applications_; }

  PerSlice constant(double value) const { return PerSlice(slices_, value); }
  StepFactors recurrence(const PerSlice& a, const PerSlice& b, const PerSlice& c) const;
  Ref step(const StepFactors& by, const Ref& x, const Ref& y);
  /// Each call gives another.
  Ref noise();

  /// One column. Throws unless it is finite.
  SliceMatrices overlaps(const std::vector<Ref>& vectors, const Ref& x) const;
  PerSlice norms(const Ref& x) const;
  std::vector<Ref> combine(const std::vector<Ref>& vectors, const SliceMatrices& columns) const;
  /// With real factors, one for each vector.
  Ref combine(const std::vector<Ref>& vectors, const std::vector<PerSlice>& factors) const;

 private:
  const Operator& op_;
  int direction_;
  int slices_;
  RandomAddress nextNoise_;
  std::int64_t dimension_ = 0;
  double epsilon_ = 0;
  std::int64_t applications_ = 0;
};

}  // namespace latjit::detail
