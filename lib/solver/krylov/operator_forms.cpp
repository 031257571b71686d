#include "operator_forms.h"

#include <latjit/solver/solve.h>

#include <algorithm>
#include <limits>

#include "../multigrid/method.h"
#include "../operators/pattern.h"
#include "convergence.h"
#include "correction.h"

namespace latjit::detail {

OperatorForms::OperatorForms(const Operator& op, const SolverParams& params)
    : n_(op.factor ? *op.factor : op),
      shift_(op.shift),
      params_(withMultigridSpeltOut(params)),
      equation_(op.factor     ? Equation::Normal
                : op.positive ? Equation::Positive
                              : Equation::General),
      m_(n_) {
  if (!n_.domain.type.complex || !isFloat(n_.domain.type.word) || n_.image.type != n_.domain.type) {
    throw Error("a solver was given an operator from " + nameOf(n_.domain.type) + " to " +
                nameOf(n_.image.type) + ": it needs complex fields of one type");
  }
  chooseFrame();
  stored_.emplace(
      m_, equation_ == Equation::Normal || normalEquations() || params_.preconditioner != nullptr);
  if (traced() && m_.onlyAssigns) {
    m_ = stored_->exact();
    if (!rotation_ && !symmetrised_) n_ = m_;
  }
  params_.precision = traced() ? std::max(params_.precision, highest()) : highest();
  setUpPreconditioners();
}

double OperatorForms::epsilon() const {
  return highest() == Precision::Double ? std::numeric_limits<double>::epsilon()
                                        : std::numeric_limits<float>::epsilon();
}

Precision OperatorForms::highest() const {
  return n_.domain.type.word == Word::F64 ? Precision::Double : Precision::Single;
}

void OperatorForms::chooseFrame() {
  // A narrowed operator keeps the stencil that it came from, whose formulas are in double.
  if (!n_.stencil || n_.dagger == Dagger::Yes || highest() != Precision::Double) return;
  const bool preconditioned = params_.schwarz || params_.preconditioner;
  symmetrised_ = params_.symmetric && equation_ == Equation::General && !preconditioned &&
                 n_.form == Preconditioning::EvenOdd;
  const std::optional<Stencil::Rotated> rotated =
      params_.temporalGauge && n_.stencil->inTemporalGauge ? n_.stencil->inTemporalGauge()
                                                           : std::nullopt;
  if (!rotated && !symmetrised_) return;
  if (rotated) rotation_.emplace(rotated->g);
  m_ = stencilSystem(rotated ? rotated->stencil : *n_.stencil, n_.domain.on(all),
                     symmetrised_ ? Preconditioning::SymmetricEvenOdd : n_.form)
           .op;
}

void OperatorForms::enter(AnyField& b) const {
  if (!rotation_ && !symmetrised_) return;
  const AnyExpr rotated = rotation_ ? *rotation_ * b : AnyExpr(b);
  b = symmetrised_ ? m_.stencil->inverseDiagonal(rotated, Dagger::No) : rotated;
}

void OperatorForms::leave(AnyField& y) const {
  if (rotation_) y = adj(*rotation_) * y;
}

bool OperatorForms::inTwoSteps() const {
  return equation_ == Equation::Normal && params_.method != SolverMethod::CG && shift_ == 0 &&
         params_.steps == 0 && n_.domain.sites.color() == n_.image.sites.color() &&
         n_.domain.whole() == n_.image.whole();
}

void OperatorForms::setUpPreconditioners() {
  const Operator inner = form(params_.precision).n;
  const Inverse inverse =
      params_.schwarz ? schwarzProcedure(*params_.schwarz) : params_.preconditioner;
  if (!inverse) return;
  preconditionerType_ = inner.domain.type;
  if (inTwoSteps()) {
    preconditioners_ = {inverse(inner), inverse(adjointOf(inner))};
  } else if (equation_ == Equation::Normal || normalEquations()) {
    // Shifted equations need CG, for which the Schwarz procedure has nothing to offer.
    if (!params_.schwarz || !inner.stencil)
      preconditioners_[0] = inverse(normalOperator(inner, shift_));
  } else {
    preconditioners_[0] = inverse(inner);
  }
}

std::size_t OperatorForms::kind() {
  std::size_t hash = mixed(form(params_.precision).n.shape, m_.shape);
  for (const int part :
       {static_cast<int>(equation_), static_cast<int>(params_.method), params_.linkReals,
        params_.krylovVectors, static_cast<int>(shift_ != 0), static_cast<int>(symmetrised_),
        static_cast<int>(rotation_.has_value()), static_cast<int>(preconditioners_[0] != nullptr),
        static_cast<int>(form(params_.precision).deep),
        static_cast<int>(n_.domain.geometry.backend())})
    hash = mixed(hash, part);
  for (const int extent : n_.domain.geometry.localExtents()) hash = mixed(hash, extent);
  return hash;
}

Shape OperatorForms::shape(int members, std::vector<double> shifts) const {
  if (shift_ != 0) shifts.resize(members);
  for (double& shift : shifts) shift += shift_;
  return {equation_, members, shifts};
}

Form OperatorForms::form(Precision precision) {
  constexpr double kDeepestInSingle = 1e-12;
  std::optional<Operator>& known = known_[static_cast<int>(precision)];
  const Operator n = known ? *known : traced() ? stored_->in({precision, params_.linkReals}) : m_;
  if (!rehearsing()) known = n;
  const bool deep = highest() == Precision::Single && params_.tolerance < kDeepestInSingle;
  return {n, precision, deep, preconditioners_[0], preconditionerType_};
}

double OperatorForms::error(Precision precision) const {
  constexpr std::array kRounding{0.0, 0x1p-23, 0x1p-15};
  return std::max(kRounding[static_cast<int>(precision)],
                  stored_->error({precision, params_.linkReals}));
}

AnyField OperatorForms::correct(const Workspace& exact, Precision precision, const AnyField& r,
                                const AnyField& adjoint, std::vector<Cycle>& cycles) {
  const Form fast = form(precision);
  const bool keepsBasis =
      params_.method == SolverMethod::GCR || params_.method == SolverMethod::FGMRES;
  for (Cycle& cycle : cycles) {
    cycle.delta = reliableDelta(params_, error(precision), epsilon());
    cycle.adapts = params_.reliableDelta == 0 && !keepsBasis;
  }

  Shape shape = exact;
  if (normalEquations()) shape.equation = Equation::Normal;
  Workspace outer(shape, {m_});
  outer.activate(exact.active());
  const bool reframed = rotation_ || symmetrised_;
  AnyField source = outer.plainVector();
  source = normalEquations() && !reframed ? adjoint : r;
  enter(source);
  if (reframed && normalEquations()) source = outer.image(source, Dagger::Yes);

  Workspace inner(shape, fast);
  AnyField e = inTwoSteps() && shape.shifts.empty()
                   ? correctInTwoSteps(outer, fast, source, cycles)
                   : correction(outer, inner, params_, source, cycles);
  leave(e);
  return e;
}

// N^dagger y = b and N e = y. The second residual is multiplied by N^dagger, so it aims lower.
AnyField OperatorForms::correctInTwoSteps(const Workspace& outer, const Form& inner,
                                          const AnyField& source,
                                          std::vector<Cycle>& cycles) const {
  const auto step = [&](const Operator& accurate, const Form& fast, const AnyField& b,
                        double margin, std::vector<Cycle>& own) {
    const Shape shape{Equation::General, outer.members};
    Workspace slow(shape, {accurate});
    Workspace quick(shape, fast);
    slow.activate(outer.active());
    for (Cycle& cycle : own) cycle.aim *= margin;
    return correction(slow, quick, params_, b, own);
  };
  Form adjoint = inner;
  adjoint.n = adjointOf(inner.n);
  adjoint.preconditioner = preconditioners_[1];
  std::vector<Cycle> first = cycles;
  const AnyField y = step(adjointOf(m_), adjoint, source, 0.5, first);
  for (std::size_t i = 0; i < cycles.size(); ++i) cycles[i].iterations = first[i].iterations;
  AnyField e = step(m_, inner, y, 0.125, cycles);
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    cycles[i].updates += first[i].updates;
    if (first[i].outcome != Cycle::Outcome::Reached) cycles[i].outcome = first[i].outcome;
  }
  return e;
}

}  // namespace latjit::detail
