// The pseudofermion action of staggered quarks: for each determinant, a rational function of
// K = D_oe^dagger D_oe + m^2. The tape adds up the derivatives of all poles, and goes back through
// the smearing once.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <latjit/hmc/staggered_action.h>
#include <latjit/tape.h>

#include <cmath>

#include "../actions/pseudofermion_term.h"
#include "approximations.h"

namespace latjit {
namespace {

/// For naive quarks a strict bound. For the others it is 5.4 on unit links and about 7 on random
/// ones, before the tadpole factor raises the weights of paths with up to seven links.
double usualLargestEigenvalue(const StaggeredParams& quarks) {
  return quarks.action == StaggeredAction::Naive ? 16 : 9 / std::pow(quarks.tadpole, 6);
}

/// D_oe, of an action whose links are smeared already.
AnyQuarkAction hopOntoOddSites(const FermionAction& action) {
  return [action](const AnyGaugeField& u) -> AnyDifferentiableOperator {
    return {*fermionSystem(u, action, Preconditioning::EvenOdd, u.group().fundamental(action.type))
                 .op.factor,
            [action](Tape& tape, const AnyGaugeField& links, const AnyField& y, const AnyField& x) {
              tape.add(localInnerProductReal(y, stencilOf(action, links).hop(x, Dagger::No)), odd);
            }};
  };
}

/// No eigenvalue of K is below m^2, so only the top of the spectrum can leave the range.
SpectrumListener checkOfTop(double largest, double mass) {
  return [largest, mass](double /*lowest*/, double highest) {
    const double top = highest - mass * mass;
    if (top <= largest) return;
    throw Error(fmt::format(
        "-D^2 of the staggered quarks has an eigenvalue of {:.4g} or more, but the rational "
        "approximations hold only up to {}: raise the largest eigenvalue",
        top, largest));
  };
}

/// Of everything that the links and their derivative depend on. A boundary with ends is refused.
std::string nameOfSmearing(const StaggeredMonomialParams& params) {
  const auto& [action, naikEpsilon, boundary, tadpole] = params.quarks;
  return fmt::format("staggered {} {} {} {} {} {} {} {} {}", static_cast<int>(action), naikEpsilon,
                     tadpole, boundary.factors, boundary.twistsByPi, boundary.ends.periodic(),
                     boundary.cF, params.filter.threshold, params.filter.count != nullptr);
}

}  // namespace

std::unique_ptr<Monomial> staggeredMonomial(const StaggeredMonomialParams& params) {
  if (params.determinants.empty())
    throw Error("a staggered monomial needs one determinant or more");
  const double largest = params.largestEigenvalue.value_or(usualLargestEigenvalue(params.quarks));
  ForceFilter filter = params.filter;
  const auto listeners = std::make_shared<Smearing::Listeners>();
  if (filter.count) {
    listeners->push_back(filter.count);
    filter.count = [listeners](int links) {
      for (const auto& tell : *listeners) tell(links);
    };
  }
  FermionAction action = staggeredFermions(0, params.quarks, filter);
  Smearing shared(std::exchange(action.smearing, nullptr), nameOfSmearing(params));
  shared.listeners = listeners;
  std::vector<std::shared_ptr<ActionTerm>> terms;
  for (const StaggeredDeterminant& one : params.determinants) {
    const RationalParams rational{
        detail::approximateInversePower(one, 8, largest, params.action.error), params.action.solver,
        detail::approximateInversePower(one, 4, largest, params.force.error), params.force.solver};
    terms.push_back(detail::rationalTerm(hopOntoOddSites(action), one.mass * one.mass, rational,
                                         checkOfTop(largest, one.mass)));
  }
  return makeMonomial(std::move(terms), shared);
}

}  // namespace latjit
