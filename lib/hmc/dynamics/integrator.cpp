// Kicks commute with one another, and drifts add up, so each kind is collected until the other is
// due. That saves a force wherever an inner scale ends and starts again.
#include <fmt/format.h>
#include <latjit/hmc/integrator.h>
#include <latjit/operation.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "../actions/shared_smearing.h"

namespace latjit {
namespace {

using detail::Kick;
using Move = StepScheme::Move;
using RealFormula = Expr<LatticeReal::Site>;

constexpr double kMaxSteps = 1e9;

void checkScheme(const std::vector<StepScheme::Stage>& stages) {
  double kicks = 0;
  double drifts = 0;
  bool symmetric = true;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const StepScheme::Stage& mirror = stages[stages.size() - 1 - i];
    symmetric = symmetric && stages[i].move == mirror.move && stages[i].weight == mirror.weight;
    (stages[i].move == Move::Drift ? drifts : kicks) += stages[i].weight;
  }
  if (!symmetric || !(std::abs(kicks - 1) + std::abs(drifts - 1) < 1e-10)) {
    throw Error(
        "the stages of a step must read the same backwards, and the weights of its kicks and of "
        "its drifts must each add up to 1");
  }
}

void checkIntegrator(const Integrator& integrator) {
  if (!std::isfinite(integrator.length + integrator.xi) || integrator.xi <= 0) {
    throw Error(fmt::format("an integrator needs a finite length and a positive xi, not {} and {}",
                            integrator.length, integrator.xi));
  }
  for (const TimeScale& scale : integrator.scales) {
    checkScheme(scale.scheme.stages);
    if (std::ranges::count(scale.monomials, nullptr) != 0) {
      throw Error("a time scale has a null monomial: remove it");
    }
    for (const auto& monomial : scale.monomials) {
      const GaugeBoundary needed = monomial->boundary();
      if (needed.periodic() || freezeAlike(needed, integrator.boundary)) continue;
      throw Error(fmt::format("a monomial has {}, but the integrator has {}: give both the same",
                              nameOf(needed), nameOf(integrator.boundary)));
    }
  }
}

int stepsFor(const TimeScale& scale, double time) {
  const double steps =
      scale.maxStep > 0 ? std::max(1.0, std::ceil(std::abs(time) / scale.maxStep)) : scale.steps;
  if (steps < 1 || steps > kMaxSteps) {
    throw Error(fmt::format("a time scale has {} steps: give it from 1 to {}", steps, kMaxSteps));
  }
  return static_cast<int>(steps);
}

void moveLinks(AnyGaugeField& u, const AnyGaugeField& p, const std::vector<double>& steps,
               const GaugeBoundary& boundary) {
  const Operation operation("drift");
  for (int mu = 0; mu < u.size(); ++mu) {
    const AnyExpr moved = reunitarised(exponential(steps[mu] * p[mu]) * u[mu]);
    const auto frozen = frozenLinks(boundary, u[mu].geometry(), mu);
    u[mu] = frozen ? where(*frozen, u[mu], moved) : moved;
  }
}

ForceNorms kickAndMeasure(AnyGaugeField& p, const AnyGaugeField& force,
                          const std::vector<double>& steps) {
  const RealFormula first = 2 * localNorm2(force[0]);
  Expr<LatticeComplex::Site> sizes = cmplx(first, sqrt(first));
  RealFormula largest = first;
  for (int mu = 1; mu < p.size(); ++mu) {
    const RealFormula square = 2 * localNorm2(force[mu]);
    sizes = sizes + cmplx(square, sqrt(square));
    largest = where(square > largest, square, largest);
  }
  Pending<DComplex> total;
  double maxSquare = 0;
  fuse([&] {
    for (int mu = 0; mu < p.size(); ++mu) p[mu] += steps[mu] * force[mu];
    total = later::sum(sizes);
    maxSquare = toDouble(globalMax(largest));
  });
  const DComplex mean = total.get() / static_cast<double>(p.size() * p[0].geometry().volume());
  return {toDouble(real(mean)), toDouble(imag(mean)), std::sqrt(maxSquare)};
}

std::vector<Kick> kicksOf(const Monomials& monomials, double length) {
  std::vector<Kick> kicks;
  for (const auto& monomial : monomials) kicks.push_back({monomial.get(), length});
  return kicks;
}

/// The kicks of a group share their smearing.
std::vector<std::vector<Kick>> inGroups(const std::vector<Kick>& kicks) {
  std::vector<std::vector<Kick>> groups;
  for (const Kick& kick : kicks) {
    const auto group = std::ranges::find_if(groups, [&](const std::vector<Kick>& known) {
      return known[0].length != 0 && detail::shareSmearing(*known[0].monomial, *kick.monomial);
    });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(kick);
  }
  return groups;
}

class Evolution {
 public:
  Evolution(AnyGaugeField& u, AnyGaugeField& p, const Integrator& integrator,
            const IntegratorHooks& hooks)
      : u_(u), p_(p), integrator_(integrator), hooks_(hooks) {}

  void run() {
    const GaugeBoundary& boundary = integrator_.boundary;
    for (int mu = 0; mu < u_.size(); ++mu) imposeBoundary(u_[mu], mu, boundary);
    const std::optional<AnyGaugeField> before =
        boundary.periodic() ? std::nullopt : std::optional(p_);
    advance(0, integrator_.length);
    applyKicks();
    applyDrift();
    // A monomial that knows of no boundary has a force on the frozen links too.
    for (int mu = 0; before && mu < p_.size(); ++mu) {
      if (const auto frozen = frozenLinks(boundary, p_[mu].geometry(), mu))
        p_[mu] = where(*frozen, (*before)[mu], p_[mu]);
    }
  }

 private:
  std::vector<double> perDirection(double length) const {
    std::vector<double> steps(u_.size(), length);
    if (integrator_.xi != 1) steps[integrator_.timeDirection] /= integrator_.xi;
    return steps;
  }

  void advance(std::size_t depth, double time) {
    if (depth == integrator_.scales.size()) {
      applyKicks();
      drift_ += time;
      return;
    }
    const TimeScale& scale = integrator_.scales[depth];
    const std::vector<StepScheme::Stage>& stages = scale.scheme.stages;
    const int steps = stepsFor(scale, time);
    const double h = time / steps;
    for (int step = 0; step < steps; ++step) {
      for (std::size_t i = step == 0 ? 0 : 1; i < stages.size(); ++i) {
        const bool joinsNext = i + 1 == stages.size() && step + 1 < steps;
        const double length = (joinsNext ? 2 : 1) * stages[i].weight * h;
        switch (stages[i].move) {
          case Move::Drift: advance(depth + 1, length); break;
          case Move::Kick: collectKicks(scale.monomials, length); break;
          case Move::GradientKick: gradientKick(scale.monomials, length, h); break;
        }
      }
    }
  }

  void collectKicks(const Monomials& monomials, double length) {
    for (const auto& monomial : monomials) {
      applyDrift();
      const auto known = std::ranges::find(kicks_, monomial.get(), &Kick::monomial);
      (known != kicks_.end() ? *known : kicks_.emplace_back(Kick{monomial.get(), 0})).length +=
          length;
    }
  }

  void gradientKick(const Monomials& monomials, double length, double h) {
    if (monomials.empty()) return;
    applyDrift();
    AnyGaugeField displaced = u_;
    {
      AnyGaugeField push = u_.zeros();
      for (const std::vector<Kick>& group : inGroups(kicksOf(monomials, h)))
        addForces(push, u_, group);
      moveLinks(displaced, push, perDirection(h / 24), integrator_.boundary);
    }
    kick(kicksOf(monomials, length), displaced);
  }

  void addForces(AnyGaugeField& p, const AnyGaugeField& links, const std::vector<Kick>& group) {
    for (std::size_t i = 0; hooks_.beforeForce && i < group.size(); ++i) hooks_.beforeForce();
    const std::vector<double> steps = perDirection(group[0].length);
    if (group.size() == 1) return group[0].monomial->addForce(p, links, steps);
    detail::addJointForce(p, links, group, steps);
  }

  void kick(const std::vector<Kick>& kicks, const AnyGaugeField& links) {
    if (!hooks_.onForce) {
      for (const std::vector<Kick>& group : inGroups(kicks)) addForces(p_, links, group);
      return;
    }
    for (const auto& [monomial, length] : kicks) {
      if (hooks_.beforeForce) hooks_.beforeForce();
      hooks_.onForce(*monomial, kickAndMeasure(p_, monomial->force(links), perDirection(length)));
    }
  }

  void applyKicks() { kick(std::exchange(kicks_, {}), u_); }

  void applyDrift() {
    if (drift_ != 0)
      moveLinks(u_, p_, perDirection(std::exchange(drift_, 0)), integrator_.boundary);
  }

  AnyGaugeField& u_;
  AnyGaugeField& p_;
  const Integrator& integrator_;
  const IntegratorHooks& hooks_;
  // At most one of these is waiting.
  std::vector<Kick> kicks_;
  double drift_ = 0;
};

}  // namespace

void integrate(AnyGaugeField& u, AnyGaugeField& p, const Integrator& integrator,
               const IntegratorHooks& hooks) {
  if (u.size() == 0 || p.size() != u.size()) {
    throw Error(
        fmt::format("there are {} directions of links and {} of momenta: give as many of each",
                    u.size(), p.size()));
  }
  checkIntegrator(integrator);
  if (integrator.xi != 1) detail::checkIndex("time direction", integrator.timeDirection, u.size());
  Evolution(u, p, integrator, hooks).run();
}

AnyGaugeField drawMomenta(const AnyGaugeField& u) {
  const Operation operation("momenta");
  AnyGaugeField p = u.zeros();
  for (AnyField& momentum : p) momentum = u.group().momenta(momentum.geometry());
  return p;
}

double kineticEnergy(const AnyGaugeField& p) {
  const double mean = p.group().generators() / 2.0;
  RealFormula density = localNorm2(p[0]) - mean;
  for (int mu = 1; mu < p.size(); ++mu) density = density + (localNorm2(p[mu]) - mean);
  return toDouble(sum(density));
}

}  // namespace latjit
