// Pseudofermions with a rational function of N^dagger N.
#include <fmt/format.h>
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

void checkRationalRange(const RationalParams& params, double lowest, double highest) {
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
  RationalTerm(AnyQuarkAction n, double shift, const RationalParams& params, SpectrumListener check)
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
    return toDouble(norm2(applied(params_.action.function, op, phi, check_), op.domain.sites));
  }

  void recordOne(Tape& tape, const AnyGaugeField& links, const AnyDifferentiableOperator& n,
                 const AnyField& phi) override {
    const PartialFractions& r = params_.force.function;
    const int poles = static_cast<int>(r.poles.size());
    const Space& space = n.op.domain;
    AnyField x(poles, space.type, space.geometry, space.sites);
    untaped([&] {
      const std::vector<AnyField> each = solutions(r, params_.forceSolver, n.op, phi);
      for (int i = 0; i < poles; ++i) x[i] = each[i];
    });
    const multi1d<Double> residues(std::vector<Double>(r.residues.begin(), r.residues.end()));
    recordSolutions(tape, links, n, x, -2 * perMember(residues));
  }

  AnyField applied(const PartialFractions& r, const Operator& op, const AnyField& b,
                   const SpectrumListener& listener = {}) {
    const std::vector<AnyField> x = solutions(r, params_.actionSolver, op, b, listener);
    AnyField total = op.domain.vector();
    total = r.norm * b;
    for (std::size_t i = 0; i < x.size(); ++i) total += r.residues[i] * x[i];
    return total;
  }

  std::vector<AnyField> solutions(const PartialFractions& r, const SolverParams& solver,
                                  const Operator& op, const AnyField& b,
                                  const SpectrumListener& listener = {}) {
    std::vector<AnyField> x;
    noteIterations(shiftedSolverOf(normalOperator(op, shift_), solver, r.poles, listener)(x, b));
    return x;
  }

  double shift_;
  RationalParams params_;
  SpectrumListener check_;
};

}  // namespace

std::shared_ptr<ActionTerm> rationalTerm(AnyQuarkAction n, double shift,
                                         const RationalParams& params, SpectrumListener check) {
  return std::make_shared<RationalTerm>(std::move(n), shift, params, std::move(check));
}

}  // namespace detail

std::shared_ptr<ActionTerm> rationalFlavours(AnyQuarkAction n, const RationalParams& params) {
  const auto check = [params](double lowest, double highest) {
    detail::checkRationalRange(params, lowest, highest);
  };
  return detail::rationalTerm(std::move(n), 0, params,
                              params.action.upper > 0 ? check : SpectrumListener());
}

}  // namespace latjit
