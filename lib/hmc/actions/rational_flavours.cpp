// Pseudofermions with a rational function of N^dagger N.
#include <fmt/format.h>
#include <latjit/solver/eigen.h>
#include <latjit/solver/solve.h>
#include <latjit/tape.h>

#include <algorithm>

#include "pseudofermion_term.h"

namespace latjit {
namespace detail {
namespace {

void checkFractions(const char* name, const PartialFractions& r) {
  const auto finite = [](double number) { return std::isfinite(number); };
  if (!r.poles.empty() && r.poles.size() == r.residues.size() && finite(r.norm) &&
      std::ranges::all_of(r.poles, finite) && std::ranges::all_of(r.residues, finite)) {
    return;
  }
  throw Error(
      fmt::format("the rational function of the {} has {} poles and {} residues: it needs as many "
                  "of each, at least one, and all finite",
                  name, r.poles.size(), r.residues.size()));
}

void checkRational(const RationalParams& params) {
  constexpr int kMostPseudofermions = 1024;
  if (params.pseudofermions < 1 || params.pseudofermions > kMostPseudofermions) {
    throw Error(fmt::format("a rational monomial has from 1 to {} pseudofermions, not {}",
                            kMostPseudofermions, params.pseudofermions));
  }
  checkFractions("action", params.action.function);
  checkFractions("heat bath", params.action.reciprocal);
  checkFractions("force", params.force.function);
}

void checkRationalRange(const RationalParams& params, std::pair<double, double> eigenvalues) {
  const auto [lowest, highest] = eigenvalues;
  if (lowest >= params.action.lower && highest <= params.action.upper) return;
  const std::string message = fmt::format(
      "the spectrum of a rational monomial reaches at least from {:.4g} to {:.4g}, but its "
      "approximation holds only from {:.4g} to {:.4g}: widen the range",
      lowest, highest, params.action.lower, params.action.upper);
  if (!params.warnOfRange) throw Error(message);
  params.warnOfRange(message);
}

class RationalTerm final : public PseudofermionTerm {
 public:
  RationalTerm(AnyQuarkAction n, double shift, const RationalParams& params, RangeCheck check)
      : PseudofermionTerm(std::move(n), params.pseudofermions, params.subtractMean),
        shift_(shift),
        params_(params),
        check_(std::move(check)) {
    checkRational(params);
  }

 private:
  AnyField heatBath(const AnyGaugeField& /*links*/, const Operator& op,
                    const AnyField& eta) override {
    return applied(params_.action.reciprocal, op, eta);
  }

  double actionOf(const AnyGaugeField& /*links*/, const Operator& op,
                  const AnyField& phi) override {
    const AnyField image = applied(params_.action.function, op, phi);
    if (check_) check_(normalOperator(op, shift_), phi, lastIterations_);
    return toDouble(norm2(image, op.domain.sites));
  }

  void recordOne(Tape& tape, const AnyGaugeField& links, const AnyDifferentiableOperator& n,
                 const AnyField& phi) override {
    const PartialFractions& r = params_.force.function;
    std::vector<AnyField> x;
    untaped([&] { x = solutions(r, params_.forceSolver, n.op, phi); });
    for (std::size_t i = 0; i < x.size(); ++i) recordSolution(tape, links, n, x[i], r.residues[i]);
  }

  AnyField applied(const PartialFractions& r, const Operator& op, const AnyField& b) {
    const std::vector<AnyField> x = solutions(r, params_.actionSolver, op, b);
    AnyField total = op.domain.vector();
    total = r.norm * b;
    for (std::size_t i = 0; i < x.size(); ++i) total += r.residues[i] * x[i];
    return total;
  }

  std::vector<AnyField> solutions(const PartialFractions& r, const SolverParams& solver,
                                  const Operator& op, const AnyField& b) {
    std::vector<AnyField> x;
    lastIterations_ = counted(shiftedSolverOf(normalOperator(op, shift_), solver, r.poles)(x, b));
    return x;
  }

  double shift_;
  RationalParams params_;
  RangeCheck check_;
  int lastIterations_ = 0;
};

}  // namespace

std::shared_ptr<ActionTerm> rationalTerm(AnyQuarkAction n, double shift,
                                         const RationalParams& params, RangeCheck check) {
  return std::make_shared<RationalTerm>(std::move(n), shift, params, std::move(check));
}

}  // namespace detail

std::shared_ptr<ActionTerm> rationalFlavours(AnyQuarkAction n, const RationalParams& params) {
  const auto check = [params](const Operator& p, const AnyField& phi, int iterations) {
    constexpr int kFewestSteps = 20;
    detail::checkRationalRange(params, spectralRange(p, phi, std::max(kFewestSteps, iterations)));
  };
  return detail::rationalTerm(std::move(n), 0, params,
                              params.action.upper > 0 ? check : detail::RangeCheck());
}

}  // namespace latjit
