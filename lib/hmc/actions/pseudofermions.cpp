#include "pseudofermions.h"

#include <algorithm>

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

}  // namespace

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

}  // namespace detail

template std::shared_ptr<ActionTerm> twoFlavours(QuarkAction<LatticeFermion>,
                                                 const TwoFlavourParams&);
template std::shared_ptr<ActionTerm> twoFlavourRatio(QuarkAction<LatticeFermion>,
                                                     const TwoFlavourParams&,
                                                     QuarkAction<LatticeFermion>,
                                                     const SolverParams&);
template std::shared_ptr<ActionTerm> rationalFlavours(QuarkAction<LatticeFermion>,
                                                      const RationalParams&);

}  // namespace latjit
