// An operator as a solver sees it: the equation, the operator as it was given, and the forms in
// which it is iterated.
#pragma once

#include "cycle.h"
#include "workspace.h"

namespace latjit::detail {

class OperatorForms {
 public:
  /// Stores the form of `params.precision`, and sets up the preconditioner.
  OperatorForms(const Operator& op, const SolverParams& params);

  const SolverParams& params() const { return params_; }
  const Operator& given() const { return n_; }
  double epsilon() const;
  Precision highest() const;
  /// Whether its statements are known, so that they can be stored, replayed and rehearsed.
  bool traced() const { return stored_->available(); }
  /// Whether N x = b is solved as N^dagger N x = N^dagger b.
  bool normalEquations() const {
    return equation_ == Equation::General && params_.method == SolverMethod::CG;
  }

  /// Solvers of one kind run the same kernels.
  std::size_t kind();

  /// With these shifts added, one for each member, if there are any.
  Shape shape(int members, std::vector<double> shifts = {}) const;
  /// In a rehearsal one that is not known yet is made anew, and holds no values.
  Form form(Precision precision);
  /// The relative error of that form.
  double error(Precision precision) const;

  // A form may be that of another equation, M y = enter(b) with x = leave(y).
  void enter(AnyField& b) const;
  void leave(AnyField& y) const;

  /// One cycle for each active member of `exact`. `adjoint` is N^dagger r, on the normal equations.
  AnyField correct(const Workspace& exact, Precision precision, const AnyField& r,
                   const AnyField& adjoint, std::vector<Cycle>& cycles);

 private:
  void chooseFrame();
  void setUpPreconditioners();
  bool inTwoSteps() const;
  AnyField correctInTwoSteps(const Workspace& outer, const Form& inner, const AnyField& source,
                             std::vector<Cycle>& cycles) const;

  Operator n_;
  double shift_;
  SolverParams params_;
  Equation equation_;
  Operator m_;
  std::optional<AnyField> rotation_;
  bool symmetrised_ = false;
  std::optional<StoredForms> stored_;
  std::array<std::optional<Operator>, 3> known_;  // by precision
  std::array<AnySolver, 2> preconditioners_;      // of M, and in two steps of its adjoint
  SiteType preconditionerType_{};
};

}  // namespace latjit::detail
