// The terms of quark_action.h, for any type of quark field. Solves are never taped: with
// X = (N^dagger N + c)^-1 b, the derivative of b^dagger X at fixed b is -2 Re <N X, dN X>.
#pragma once

#include <latjit/solver/solve.h>
#include <latjit/tape.h>

#include <numbers>

#include "guesses.h"
#include "spectrum.h"

namespace latjit {
namespace detail {

template <class Field>
Field appliedTo(const LinearOperator<Field>& op, const Field& x, Dagger dagger = Dagger::No) {
  Field image(x.geometry(), op.sites);
  op.apply(image, x, dagger);
  return image;
}

/// What all terms with pseudofermions share.
template <class Field>
class PseudofermionTerm : public ActionTerm {
 public:
  PseudofermionTerm(QuarkAction<Field> n, int count, SubtractMean subtractMean)
      : n_(std::move(n)), count_(count), subtractMean_(subtractMean) {
    if (!n_) throw Error("a pseudofermion action was given an empty function as its operator");
  }

  void refresh(const GaugeField& links) override {
    reset();
    phi_.clear();
    const LinearOperator<Field> op = n_(links).op;
    for (int i = 0; i < count_; ++i) {
      Field eta(links[0].geometry(), op.sites);
      gaussian(eta, op.sites);
      eta *= 1 / std::numbers::sqrt2;
      phi_.push_back(heatBath(links, op, eta));
    }
  }

  bool hasPseudofermions() const override { return true; }

  bool copyPseudofermions(const ActionTerm& from) override {
    const auto* const other = dynamic_cast<const PseudofermionTerm*>(&from);
    if (other == nullptr || other->count_ != count_) return false;
    reset();
    phi_ = std::vector<Field>(other->pseudofermions());
    return true;
  }

  double action(const GaugeField& links) override {
    const LinearOperator<Field> op = n_(links).op;
    double total = 0;
    for (const Field& phi : pseudofermions()) total += actionOf(links, op, phi);
    if (subtractMean_ == SubtractMean::No) return total;
    const bool whole = op.sites.selection().partition == Partition::Whole;
    const auto sites = static_cast<double>(links[0].geometry().volume()) / (whole ? 1 : 2);
    return total - 0.5 * typeOf<Field>().words() * sites * count_;
  }

  void record(Tape& tape, const GaugeField& links) override {
    DifferentiableOperator<Field> n;
    untaped([&] { n = n_(links); });
    for (const Field& phi : pseudofermions()) recordOne(tape, links, n, phi);
  }

  std::int64_t iterations() const override { return iterations_; }

 protected:
  virtual Field heatBath(const GaugeField& links, const LinearOperator<Field>& op,
                         const Field& eta) = 0;
  virtual double actionOf(const GaugeField& links, const LinearOperator<Field>& op,
                          const Field& phi) = 0;
  virtual void recordOne(Tape& tape, const GaugeField& links,
                         const DifferentiableOperator<Field>& n, const Field& phi) = 0;

  /// Adds to the tape the derivative of weight b^dagger x, for a solution x.
  static void recordSolution(Tape& tape, const GaugeField& links,
                             const DifferentiableOperator<Field>& n, const Field& x,
                             double weight) {
    Field y(x.geometry(), n.op.sites);
    untaped([&] { y = -2 * weight * appliedTo(n.op, x); });
    n.record(tape, links, y, x);
  }

  int counted(const SolveResult& result) {
    iterations_ += result.iterations;
    return result.iterations;
  }

 private:
  const std::vector<Field>& pseudofermions() const {
    if (std::ssize(phi_) == count_) return phi_;
    throw Error(
        "a fermion monomial was used before it had pseudofermions: put it in the Hamiltonian, or "
        "copy them from one that is");
  }

  QuarkAction<Field> n_;
  int count_;
  SubtractMean subtractMean_;
  std::vector<Field> phi_;
  std::int64_t iterations_ = 0;
};

/// Without an operator W, that is 1.
template <class Field>
class TwoFlavourTerm final : public PseudofermionTerm<Field> {
 public:
  TwoFlavourTerm(QuarkAction<Field> n, const TwoFlavourParams& params, QuarkAction<Field> w,
                 const SolverParams& solverOfW)
      : PseudofermionTerm<Field>(std::move(n), 1, params.subtractMean),
        w_(std::move(w)),
        solver_(params.solver),
        solverOfW_(solverOfW),
        guesses_(params.predictor) {}

  void reset() override { guesses_.forget(); }

 private:
  /// (W^dagger)^-1 = W (W^dagger W)^-1
  Field heatBath(const GaugeField& links, const LinearOperator<Field>& op,
                 const Field& eta) override {
    Field phi = appliedTo(op, eta, Dagger::Yes);
    if (!w_) return phi;
    const LinearOperator<Field> w = partnerOf(op, links).op;
    return appliedTo(w, solution(w, solverOfW_, phi));
  }

  /// 2 Re <b, x> - |N x|^2 is of second order in the error of x.
  double actionOf(const GaugeField& links, const LinearOperator<Field>& op,
                  const Field& phi) override {
    const Field b = w_ ? appliedTo(partnerOf(op, links).op, phi, Dagger::Yes) : phi;
    const Field x = solution(op, solver_, b);
    return toDouble(2 * innerProductReal(b, x, op.sites) - norm2(appliedTo(op, x), op.sites));
  }

  void recordOne(Tape& tape, const GaugeField& links, const DifferentiableOperator<Field>& n,
                 const Field& phi) override {
    DifferentiableOperator<Field> w;
    Field x(phi.geometry(), n.op.sites);
    untaped([&] {
      if (w_) w = partnerOf(n.op, links);
      x = solution(n.op, solver_, w_ ? appliedTo(w.op, phi, Dagger::Yes) : phi, &guesses_);
      guesses_.remember(x);
    });
    this->recordSolution(tape, links, n, x, 1);
    if (!w_) return;
    Field twice(phi.geometry(), n.op.sites);
    twice = 2 * phi;
    w.record(tape, links, twice, x);
  }

  DifferentiableOperator<Field> partnerOf(const LinearOperator<Field>& op,
                                          const GaugeField& links) const {
    DifferentiableOperator<Field> w = w_(links);
    const Selection& sites = w.op.sites.selection();
    if (sites.partition == op.sites.selection().partition && sites.index == op.sites.color())
      return w;
    throw Error(
        "the two operators of a ratio act on different sites: precondition both or neither");
  }

  Field solution(const LinearOperator<Field>& op, SolverParams params, const Field& b,
                 const Guesses<Field>* guesses = nullptr) {
    Field x(b.geometry(), op.sites);
    params.useGuess = guesses != nullptr && guesses->guess(x, op, b);
    this->counted(makeSolver(normalOperator(op), params)(x, b));
    return x;
  }

  QuarkAction<Field> w_;
  SolverParams solver_;
  SolverParams solverOfW_;
  Guesses<Field> guesses_;
};

/// Throws unless the parameters make sense.
void checkRational(const RationalParams& params);
/// Throws or warns if one of the two is outside the action's range.
void checkRationalRange(const RationalParams& params, std::pair<double, double> eigenvalues);

template <class Field>
class RationalTerm final : public PseudofermionTerm<Field> {
 public:
  RationalTerm(QuarkAction<Field> n, const RationalParams& params)
      : PseudofermionTerm<Field>(std::move(n), params.pseudofermions, params.subtractMean),
        params_(params) {
    checkRational(params);
  }

 private:
  Field heatBath(const GaugeField& /*links*/, const LinearOperator<Field>& op,
                 const Field& eta) override {
    return applied(params_.action.reciprocal, op, eta);
  }

  double actionOf(const GaugeField& /*links*/, const LinearOperator<Field>& op,
                  const Field& phi) override {
    constexpr int kFewestSteps = 20;
    const Field image = applied(params_.action.function, op, phi);
    if (params_.action.upper > 0) {
      checkRationalRange(params_, ritzValues(op, phi, std::max(kFewestSteps, lastIterations_)));
    }
    return toDouble(norm2(image, op.sites));
  }

  void recordOne(Tape& tape, const GaugeField& links, const DifferentiableOperator<Field>& n,
                 const Field& phi) override {
    const PartialFractions& r = params_.force.function;
    std::vector<Field> x;
    untaped([&] { x = solutions(r, params_.forceSolver, n.op, phi); });
    for (std::size_t i = 0; i < x.size(); ++i) {
      this->recordSolution(tape, links, n, x[i], r.residues[i]);
    }
  }

  Field applied(const PartialFractions& r, const LinearOperator<Field>& op, const Field& b) {
    const std::vector<Field> x = solutions(r, params_.actionSolver, op, b);
    Field total(b.geometry(), op.sites);
    total = r.norm * b;
    for (std::size_t i = 0; i < x.size(); ++i) total += r.residues[i] * x[i];
    return total;
  }

  std::vector<Field> solutions(const PartialFractions& r, SolverParams solver,
                               const LinearOperator<Field>& op, const Field& b) {
    std::vector<Field> x(r.poles.size(), Field(b.geometry(), op.sites));
    solver.useGuess = false;
    lastIterations_ = this->counted(makeShiftedSolver(normalOperator(op), solver, r.poles)(x, b));
    return x;
  }

  RationalParams params_;
  int lastIterations_ = 0;
};

}  // namespace detail

template <class Field>
std::shared_ptr<ActionTerm> twoFlavours(QuarkAction<Field> n, const TwoFlavourParams& params) {
  return std::make_shared<detail::TwoFlavourTerm<Field>>(std::move(n), params, nullptr,
                                                         SolverParams());
}

template <class Field>
std::shared_ptr<ActionTerm> twoFlavourRatio(QuarkAction<Field> n, const TwoFlavourParams& params,
                                            QuarkAction<Field> w, const SolverParams& solverOfW) {
  if (!w) throw Error("a ratio was given an empty function as its second operator");
  return std::make_shared<detail::TwoFlavourTerm<Field>>(std::move(n), params, std::move(w),
                                                         solverOfW);
}

template <class Field>
std::shared_ptr<ActionTerm> rationalFlavours(QuarkAction<Field> n, const RationalParams& params) {
  return std::make_shared<detail::RationalTerm<Field>>(std::move(n), params);
}

}  // namespace latjit
