// Molecular dynamics on nested time scales. The momenta P are traceless and anti-Hermitian.
//
//   kick K:   P <- P + e F        drift D:   U <- reunitarise(exp(e P) U)
#pragma once

#include <latjit/hmc/monomial.h>

#include <functional>
#include <memory>

namespace latjit {

using Monomials = std::vector<std::shared_ptr<Monomial>>;

/// One step of length h, as kicks and drifts of length weight h.
struct StepScheme {
  /// A GradientKick takes its force at exp(h^2 F / 24) U.
  enum class Move : std::uint8_t { Kick, Drift, GradientKick };
  struct Stage {
    Move move;
    double weight;
  };

  /// They read the same backwards, and the weights of the kicks add up to 1, as those of the
  /// drifts.
  std::vector<Stage> stages;

  /// With kicks and drifts exchanged.
  StepScheme exchanged() const;
};

/// Omelyan, Mryglod and Folk's coefficients of fourth order.
struct FiveForceWeights {
  double theta = 0.08398315262876693;
  double rho = 0.2539785108410595;
  double lambda = 0.6822365335719091;
  double mu = -0.03230286765269967;
};
struct FourForceWeights {
  double rho = 0.1786178958448091;
  double theta = -0.06626458266981843;
  double lambda = 0.7123418310626056;
};
inline constexpr double kMinimumNormLambda = 0.1931833275037836;

// Of second order.
StepScheme leapfrog();
StepScheme minimumNorm2(double lambda = kMinimumNormLambda);
// Of fourth order. Only the scheme with four forces starts with a drift.
StepScheme forceGradient();
StepScheme minimumNorm4FiveForces(const FiveForceWeights& weights = {});
StepScheme minimumNorm4FourForces(const FourForceWeights& weights = {});
StepScheme creutzGocksch();

struct TimeScale {
  StepScheme scheme = minimumNorm2();
  int steps = 1;
  Monomials monomials{};  // whose forces its kicks use
  double maxStep = 0;     // if positive, it takes the fewest steps no longer than this instead
};

struct Integrator {
  double length = 1;
  /// The outermost first. A drift runs the next scale, and on the last it moves the links. The last
  /// stage of a step and the first of the next are one.
  std::vector<TimeScale> scales{};
  /// Kicks and drifts of the links along `timeDirection` are shorter by this factor.
  double xi = 1;
  int timeDirection = 3;
  /// Its frozen links get their values and do not move, and their momenta stay as they are.
  GaugeBoundary boundary{};
};

/// Of sqrt(2 tr F^dagger F) over the links.
struct ForceNorms {
  double meanSquare = 0;
  double mean = 0;
  double max = 0;
};

struct IntegratorHooks {
  /// Is given the size of each force that enters a kick. Measuring it takes time, and monomials
  /// then cannot share their smearing.
  std::function<void(const Monomial&, const ForceNorms&)> onForce{};
  /// Is called before each force. It may throw, to abandon the integration.
  std::function<void()> beforeForce{};
};

/// A monomial's force is evaluated once between two drifts, however many scales end there. Those
/// whose smearings have one name share it and its derivative.
void integrate(AnyGaugeField& u, AnyGaugeField& p, const Integrator& integrator,
               const IntegratorHooks& hooks = {});

/// With the weight exp(-sum tr P^dagger P), from `gaussian`.
AnyGaugeField drawMomenta(const AnyGaugeField& u);

/// The sum over links of tr P^dagger P - (N^2 - 1) / 2, whose mean is 0.
double kineticEnergy(const AnyGaugeField& p);

// The same for typed links.

template <int N>
void integrate(GaugeFieldN<N>& u, GaugeFieldN<N>& p, const Integrator& integrator,
               const IntegratorHooks& hooks = {}) {
  AnyGaugeField links = AnyGaugeField::namesOf(u);
  AnyGaugeField momenta = AnyGaugeField::namesOf(p);
  integrate(links, momenta, integrator, hooks);
}

template <int N>
GaugeFieldN<N> drawMomenta(const GaugeFieldN<N>& u) {
  return drawMomenta(AnyGaugeField(u));
}

}  // namespace latjit
