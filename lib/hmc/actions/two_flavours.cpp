// Two flavours, and the ratio of two such determinants.
#include <latjit/solver/multigrid.h>
#include <latjit/solver/solve.h>
#include <latjit/tape.h>

#include "guesses.h"
#include "pseudofermion_term.h"

namespace latjit {
namespace {

/// Multigrid's vectors are refreshed once a solve takes so many times the iterations of the first.
constexpr double kMostRise = 1.25;

/// Without an operator W, that is 1.
class TwoFlavourTerm final : public detail::PseudofermionTerm {
 public:
  TwoFlavourTerm(AnyQuarkAction n, const TwoFlavourParams& params, AnyQuarkAction w,
                 SolverParams solverOfW)
      : PseudofermionTerm(std::move(n), 1, params.subtractMean),
        w_(std::move(w)),
        solver_(params.solver),
        solverOfW_(std::move(solverOfW)),
        guesses_(params.predictor) {
    solver_.multigrid.setup = solverOfW_.multigrid.setup = setup_;
    solver_.multigrid.fewSolves = solverOfW_.multigrid.fewSolves = true;
  }

  void reset() override { guesses_.forget(); }
  void refresh(const AnyGaugeField& links) override {
    forgetSetup();
    PseudofermionTerm::refresh(links);
  }
  bool copyPseudofermions(const ActionTerm& from) override {
    forgetSetup();
    return PseudofermionTerm::copyPseudofermions(from);
  }

 private:
  /// So that a trajectory depends on nothing but its start.
  void forgetSetup() {
    *setup_ = {};
    firstIterations_ = 0;
  }

  /// (W^dagger)^-1 = W (W^dagger W)^-1
  AnyField heatBath(const AnyGaugeField& links, const Operator& op, const AnyField& eta) override {
    AnyField phi = op(eta, Dagger::Yes);
    if (!w_) return phi;
    // The lighter quark's vectors serve the heavier, but not the other way round.
    if (solver_.method == SolverMethod::Multigrid && solverOfW_.method == solver_.method)
      multigrid(solver_.multigrid)(op);
    const Operator w = partnerOf(op, links).op;
    return w(solution(w, solverOfW_, phi));
  }

  /// 2 Re <b, x> - |N x|^2 is of second order in the error of x.
  double actionOf(const AnyGaugeField& links, const Operator& op, const AnyField& phi) override {
    const AnyField b = w_ ? partnerOf(op, links).op(phi, Dagger::Yes) : phi;
    const AnyField x = solutionOfN(op, b, nullptr);
    const Pending<Double> overlap = later::innerProductReal(b, x, op.domain.sites);
    const Double square = norm2(op(x), op.image.sites);
    return toDouble(2 * overlap.get() - square);
  }

  void recordOne(Tape& tape, const AnyGaugeField& links, const AnyDifferentiableOperator& n,
                 const AnyField& phi) override {
    std::optional<AnyDifferentiableOperator> w;
    AnyField x = n.op.domain.vector();
    untaped([&] {
      if (w_) w = partnerOf(n.op, links);
      x = solutionOfN(n.op, w ? w->op(phi, Dagger::Yes) : phi, &guesses_);
      guesses_.remember(x);
    });
    recordSolutions(tape, links, n, x, formulaOf<LatticeReal>(-2));
    if (!w) return;
    AnyField twice = n.op.domain.vector();
    twice = 2 * phi;
    w->record(tape, links, twice, x);
  }

  AnyDifferentiableOperator partnerOf(const Operator& op, const AnyGaugeField& links) const {
    AnyDifferentiableOperator w = w_(links);
    const Space& space = w.op.domain;
    if (space.type != op.domain.type) {
      throw Error("the two operators of a ratio act on a " + nameOf(op.domain.type) + " and a " +
                  nameOf(space.type) + ": give it two of one kind");
    }
    if (space.whole() == op.domain.whole() && space.sites.color() == op.domain.sites.color())
      return w;
    throw Error(
        "the two operators of a ratio act on different sites: precondition both or neither");
  }

  AnyField solutionOfN(const Operator& op, const AnyField& b, const detail::Guesses* guesses) {
    const std::int64_t before = iterations();
    AnyField x = solution(op, solver_, b, guesses);
    const auto taken = static_cast<double>(iterations() - before);
    if (firstIterations_ == 0) firstIterations_ = taken;
    if (taken > kMostRise * firstIterations_) setup_->refresh();
    return x;
  }

  AnyField solution(const Operator& op, SolverParams params, const AnyField& b,
                    const detail::Guesses* guesses = nullptr) {
    if (params.steps != 0)
      throw Error("a monomial's solver was given a fixed number of steps: give it a tolerance");
    AnyField x = op.domain.vector();
    params.useGuess = guesses != nullptr && guesses->guess(x, op, b);
    noteIterations(krylov(params)(normalOperator(op))(x, b)[0]);
    return x;
  }

  AnyQuarkAction w_;
  SolverParams solver_;
  SolverParams solverOfW_;
  detail::Guesses guesses_;
  std::shared_ptr<MultigridSetup> setup_ = std::make_shared<MultigridSetup>();
  double firstIterations_ = 0;
};

}  // namespace

std::shared_ptr<ActionTerm> twoFlavours(AnyQuarkAction n, const TwoFlavourParams& params) {
  return std::make_shared<TwoFlavourTerm>(std::move(n), params, nullptr, SolverParams());
}

std::shared_ptr<ActionTerm> twoFlavourRatio(AnyQuarkAction n, const TwoFlavourParams& params,
                                            AnyQuarkAction w, const SolverParams& solverOfW) {
  if (!w) throw Error("a ratio was given an empty function as its second operator");
  return std::make_shared<TwoFlavourTerm>(std::move(n), params, std::move(w), solverOfW);
}

}  // namespace latjit
