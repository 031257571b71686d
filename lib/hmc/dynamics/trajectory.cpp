#include <fmt/format.h>
#include <fmt/ranges.h>
#include <latjit/hmc/trajectory.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../actions/shared_smearing.h"

namespace latjit {
namespace {

using detail::SmearedOnce;

/// Each monomial once, the Hamiltonian's first.
std::vector<Monomial*> everyMonomial(const HybridMonteCarlo& hmc) {
  std::vector<Monomial*> all;
  const auto add = [&](const std::shared_ptr<Monomial>& monomial) {
    if (!monomial) throw Error("a monomial is null: remove it");
    if (std::ranges::count(all, monomial.get()) == 0) all.push_back(monomial.get());
  };
  std::ranges::for_each(hmc.hamiltonian, add);
  if (all.empty() || all.size() != hmc.hamiltonian.size()) {
    throw Error("the Hamiltonian is empty or has a monomial twice: list each of its terms once");
  }
  for (const auto& [from, to] : hmc.copies) {
    if (std::ranges::count(all, from.get()) == 0 || std::ranges::count(hmc.hamiltonian, to) != 0) {
      throw Error(
          "pseudofermions must be copied from a monomial that has been given them, to one outside "
          "the Hamiltonian");
    }
    add(to);
  }
  for (const TimeScale& scale : hmc.integrator.scales) std::ranges::for_each(scale.monomials, add);
  return all;
}

Energy measureEnergy(const HybridMonteCarlo& hmc, SmearedOnce links, const AnyGaugeField& p) {
  Energy energy{kineticEnergy(p)};
  for (const auto& monomial : hmc.hamiltonian) energy.actions.push_back(links.action(*monomial));
  if (!std::isfinite(energy.kinetic + energy.potential())) {
    throw Error(
        fmt::format("the energy is not finite (kinetic {}, actions {}): check the links and the "
                    "couplings, or take smaller steps",
                    energy.kinetic, fmt::join(energy.actions, ", ")));
  }
  return energy;
}

double rmsDistance(const AnyGaugeField& a, const AnyGaugeField& b) {
  double total = 0;
  for (int mu = 0; mu < a.size(); ++mu) total += toDouble(norm2(a[mu] - b[mu]));
  return std::sqrt(total / static_cast<double>(a.size() * a[0].geometry().volume()));
}

void addToReport(MonomialReport& report, const ForceNorms& norms) {
  ++report.forces;
  report.norms.meanSquare += (norms.meanSquare - report.norms.meanSquare) / report.forces;
  report.norms.mean += (norms.mean - report.norms.mean) / report.forces;
  report.norms.max = std::max(report.norms.max, norms.max);
}

/// A trajectory up to the Metropolis test.
class Proposal {
 public:
  Proposal(const AnyGaugeField& start, const HybridMonteCarlo& hmc,
           const TrajectoryOptions& options)
      : links(start), hmc_(hmc), monomials_(everyMonomial(hmc)), hooks_{{}, options.beforeForce} {
    for (Monomial* monomial : monomials_) {
      monomial->reset();
      result.monomials.push_back({monomial, -monomial->iterations()});
    }
    momenta = drawMomenta(start);
    SmearedOnce atStart(start);
    for (const auto& monomial : hmc.hamiltonian) atStart.refresh(*monomial);
    for (const auto& [from, to] : hmc.copies) to->copyPseudofermions(*from);
    const AnyGaugeField firstMomenta = options.checkReversibility ? momenta : AnyGaugeField();

    result.before = measureEnergy(hmc, std::move(atStart), momenta);
    goThere(options.monitorForces);
    result.after = measureEnergy(hmc, SmearedOnce(links), momenta);
    for (MonomialReport& report : result.monomials)
      report.iterations += report.monomial->iterations();
    if (options.checkReversibility) result.reversibility = goBack(start, firstMomenta);
  }

  AnyGaugeField links;
  AnyGaugeField momenta;
  Trajectory result;

 private:
  void goThere(bool monitorForces) {
    IntegratorHooks hooks = hooks_;
    if (monitorForces) {
      hooks.onForce = [&](const Monomial& monomial, const ForceNorms& norms) {
        addToReport(*std::ranges::find(result.monomials, &monomial, &MonomialReport::monomial),
                    norms);
      };
    }
    integrate(links, momenta, hmc_.integrator, hooks);
  }

  Reversibility goBack(const AnyGaugeField& firstLinks, const AnyGaugeField& firstMomenta) const {
    AnyGaugeField u = links;
    AnyGaugeField p = momenta;
    Integrator backwards = hmc_.integrator;
    backwards.length = -backwards.length;
    for (Monomial* monomial : monomials_) monomial->reset();
    integrate(u, p, backwards, hooks_);
    const Trajectory roundTrip{result.before, measureEnergy(hmc_, SmearedOnce(u), p)};
    return {std::abs(roundTrip.deltaKinetic()), std::abs(roundTrip.deltaPotential()),
            std::abs(roundTrip.deltaH()), rmsDistance(u, firstLinks), rmsDistance(p, firstMomenta)};
  }

  const HybridMonteCarlo& hmc_;
  std::vector<Monomial*> monomials_;
  IntegratorHooks hooks_;
};

void requireSameBits(const Proposal& first, const Proposal& second) {
  const double links = rmsDistance(first.links, second.links);
  const double momenta = rmsDistance(first.momenta, second.momenta);
  if (links == 0 && momenta == 0 && first.result.before == second.result.before &&
      first.result.after == second.result.after) {
    return;
  }
  throw Error(fmt::format(
      "the trajectory is not reproducible: a second run differs by {} in the links, {} in the "
      "momenta and {} in dH; suspect the hardware, or a monomial that keeps state",
      links, momenta, second.result.deltaH() - first.result.deltaH()));
}

bool passesMetropolis(const Trajectory& trajectory) {
  if (trajectory.deltaH() <= 0) return true;
  Real number;
  random(number);
  return toDouble(number) <= trajectory.acceptance();
}

}  // namespace

double Energy::potential() const { return std::accumulate(actions.begin(), actions.end(), 0.0); }

double Trajectory::deltaPotential() const {
  return std::inner_product(after.actions.begin(), after.actions.end(), before.actions.begin(), 0.0,
                            std::plus(), std::minus());
}

double Trajectory::acceptance() const { return std::min(1.0, std::exp(-deltaH())); }

std::int64_t Trajectory::iterations() const {
  std::int64_t total = 0;
  for (const MonomialReport& report : monomials) total += report.iterations;
  return total;
}

Trajectory runTrajectory(AnyGaugeField& u, const HybridMonteCarlo& hmc,
                         const TrajectoryOptions& options) {
  Seed seed;
  RNG::savern(seed);
  try {
    const AnyGaugeField start = withFrozenLinks(u, hmc.integrator.boundary);
    Proposal proposal(start, hmc, options);
    if (options.checkReproducibility) {
      TrajectoryOptions again = options;
      again.checkReversibility = false;
      RNG::setrn(seed);
      requireSameBits(proposal, Proposal(start, hmc, again));
    }
    proposal.result.accepted = options.warmUp || passesMetropolis(proposal.result);
    u = proposal.result.accepted ? proposal.links : start;
    return proposal.result;
  } catch (...) {
    RNG::setrn(seed);
    throw;
  }
}

}  // namespace latjit
