// The pseudofermion action of staggered quarks. The links that it sees are those of D: X and then,
// for HISQ, N. Solves are never taped: with x = (K + b)^-1 phi, the derivative of phi^dagger x is
// -2 Re <D x, dD x>. The tape adds these up over all poles and goes back through the smearing once.
#include <fmt/format.h>
#include <latjit/hmc/action_term.h>
#include <latjit/hmc/staggered_action.h>
#include <latjit/solver/solve.h>
#include <latjit/tape.h>

#include <numbers>

#include "../actions/spectrum.h"
#include "approximations.h"

namespace latjit {
namespace {

using Quark = LatticeColorVector;

class StaggeredTerm final : public ActionTerm {
 public:
  explicit StaggeredTerm(const StaggeredMonomialParams& params)
      : params_(params),
        largest_(params.largestEigenvalue.value_or(
            params.quarks.action == StaggeredAction::Hisq ? kLargestOfHisq : kLargestOfNaive)) {
    if (params.determinants.empty())
      throw Error("a staggered monomial needs one determinant or more");
    for (const StaggeredDeterminant& one : params.determinants) {
      factors_.push_back(
          {one.mass, detail::approximateInversePower(one, 8, largest_, params.action.error),
           detail::approximateInversePower(one, 4, largest_, params.force.error).function});
    }
  }

  void refresh(const GaugeField& links) override {
    phi_.clear();
    const StaggeredHopping<> d = hoppingOf(links);
    for (const Factor& factor : factors_) {
      Quark eta(d.geometry(), even);
      gaussian(eta, even);
      eta *= 1 / std::numbers::sqrt2;
      phi_.push_back(applied(factor.root.reciprocal, d, factor.mass, eta));
    }
  }

  bool hasPseudofermions() const override { return true; }

  bool copyPseudofermions(const ActionTerm& from) override {
    const auto* const other = dynamic_cast<const StaggeredTerm*>(&from);
    if (other == nullptr || other->factors_.size() != factors_.size()) return false;
    phi_ = std::vector<Quark>(other->pseudofermions());
    return true;
  }

  double action(const GaugeField& links) override {
    const StaggeredHopping<> d = hoppingOf(links);
    checkSpectrum(d);
    double total = 0;
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      const Factor& factor = factors_[i];
      total += toDouble(norm2(applied(factor.root.function, d, factor.mass, phi_[i]), even));
    }
    return total;
  }

  void record(Tape& tape, const GaugeField& links) override {
    const StaggeredHopping<> d = hoppingOf(links);
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      const PartialFractions& f = factors_[i].force;
      std::vector<Quark> x;
      untaped([&] {
        x = solutions(f, params_.force.solver, d, factors_[i].mass, pseudofermions()[i]);
      });
      recordStaggeredSolutions(tape, d, f.residues, x);
    }
  }

  std::int64_t iterations() const override { return iterations_; }

 private:
  static constexpr double kLargestOfHisq =
      9;  // it is 5.4 on unit links, and about 7 on random ones
  static constexpr double kLargestOfNaive = 16;  // a strict bound

  struct Factor {
    double mass;
    RationalApproximation root;  // f^(1/2)
    PartialFractions force;      // f
  };

  StaggeredHopping<> hoppingOf(const GaugeField& links) const {
    StaggeredHopping<> d{GaugeField(Nd), GaugeField(links.size() - Nd),
                         threeLinkWeight(params_.quarks)};
    for (int i = 0; i < links.size(); ++i) (i < Nd ? d.oneLink : d.threeLink)[i % Nd] = links[i];
    return d;
  }

  const std::vector<Quark>& pseudofermions() const {
    if (phi_.size() == factors_.size()) return phi_;
    throw Error(
        "a staggered monomial has no pseudofermions yet: put it in the Hamiltonian, or copy them "
        "from one that is");
  }

  /// No eigenvalue of K is below m^2, so only the top of the spectrum can leave the range.
  void checkSpectrum(const StaggeredHopping<>& d) const {
    constexpr int kLanczosSteps = 30;
    const double top = std::sqrt(
        detail::ritzValues(staggeredEvenOperator(d, 0), pseudofermions()[0], kLanczosSteps).second);
    if (top <= largest_) return;
    throw Error(fmt::format(
        "-D^2 of the staggered quarks has an eigenvalue of {:.4g} or more, but the rational "
        "approximations hold only up to {}: raise the largest eigenvalue",
        top, largest_));
  }

  std::vector<Quark> solutions(const PartialFractions& f, const SolverParams& solver,
                               const StaggeredHopping<>& d, double mass, const Quark& b) {
    std::vector<Quark> x;
    iterations_ +=
        makeShiftedSolver(staggeredEvenOperator(d, mass), solver, f.poles)(x, b).iterations;
    return x;
  }

  Quark applied(const PartialFractions& f, const StaggeredHopping<>& d, double mass,
                const Quark& b) {
    const std::vector<Quark> x = solutions(f, params_.action.solver, d, mass, b);
    Quark total(d.geometry(), even);
    total = f.norm * b;
    for (std::size_t j = 0; j < x.size(); ++j) total += f.residues[j] * x[j];
    return total;
  }

  StaggeredMonomialParams params_;
  double largest_;
  std::vector<Factor> factors_;
  std::vector<Quark> phi_;
  std::int64_t iterations_ = 0;
};

}  // namespace

void recordStaggeredSolutions(Tape& tape, const StaggeredHopping<>& d,
                              const std::vector<double>& residues, const std::vector<Quark>& x) {
  for (std::size_t j = 0; j < x.size(); ++j) {
    Quark image(d.geometry(), odd);
    untaped([&] { image = -2 * residues.at(j) * d(x[j]); });
    tape.add(localInnerProductReal(image, d(x[j])), odd);
  }
}

std::unique_ptr<Monomial> staggeredMonomial(const StaggeredMonomialParams& params) {
  const auto linksOfD = [quarks = params.quarks, filter = params.filter](const GaugeField& u) {
    const StaggeredHopping<> d = staggeredHopping(u, quarks, filter);
    return concat(d.oneLink, d.threeLink);
  };
  return makeMonomial({std::make_shared<StaggeredTerm>(params)}, linksOfD);
}

}  // namespace latjit
