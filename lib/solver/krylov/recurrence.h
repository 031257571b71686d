// One Krylov method at work on a batch. Only FGMRES reads sums on the host.
#pragma once

#include <memory>

#include "workspace.h"

namespace latjit::detail {

class Recurrence {
 public:
  Recurrence(const Recurrence&) = delete;
  Recurrence& operator=(const Recurrence&) = delete;
  virtual ~Recurrence() = default;

  /// Once r is set. It is told of each member's earlier breakdowns.
  virtual void start(const std::vector<int>& /*breakdowns*/) {}
  virtual void iterate() = 0;
  /// Brings x up to date.
  virtual void settle() {}
  /// All else that is kept is rescaled by `factor`. Returns the new |r|^2.
  virtual RealScalar replaceResidual(const AnyExpr& residual, const AnyExpr& factor);

  /// Whether every iteration is the same statements and nothing else, so that it can be replayed.
  virtual bool repeats() const { return !space_.preconditioner; }
  /// Those after which no new kernel comes.
  virtual int distinctIterations() const { return 1; }

  AnyField x;          // the correction
  AnyField r;          // its residual
  RealScalar squared;  // |r|^2 or, after a breakdown, negative

 protected:
  Recurrence(Workspace& space, AnyField residual)
      : x(space.plainVector()),
        r(std::move(residual)),
        squared(space.realScalar()),
        space_(space) {}

  AnyExpr times(const AnyExpr& coefficient, const AnyExpr& value) const {
    return space_.coefficient(coefficient) * value;
  }

  Workspace& space_;
};

class Cg : public Recurrence {
 public:
  explicit Cg(Workspace& space);

  void start(const std::vector<int>& breakdowns) override;
  void iterate() override;
  RealScalar replaceResidual(const AnyExpr& residual, const AnyExpr& factor) override;

  RealScalar alpha;
  RealScalar beta;
  bool wantsSolution = true;  // or only the residuals and coefficients

 private:
  AnyField p_;
  AnyField q_;
  RealScalar length_;  // |p|^2, if there are shifts
};

std::unique_ptr<Recurrence> makeGcr(Workspace& space, const SolverParams& params);
std::unique_ptr<Recurrence> makeFgmres(Workspace& space, const SolverParams& params);
/// Of `params.method`, or CG if the equation is not the general one.
std::unique_ptr<Recurrence> makeRecurrence(Workspace& space, const SolverParams& params);

}  // namespace latjit::detail
