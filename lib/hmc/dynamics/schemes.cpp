// The weights of each kind of step.
#include <latjit/hmc/integrator.h>

#include <cmath>

namespace latjit {
namespace {

/// A kick, a drift, a kick and so on. The last weight is the middle of the step, and the rest
/// follows in reverse.
StepScheme mirrored(const std::vector<double>& weights) {
  StepScheme scheme;
  const int middle = static_cast<int>(weights.size()) - 1;
  for (int i = 0; i <= 2 * middle; ++i) {
    scheme.stages.push_back({i % 2 == 0 ? StepScheme::Move::Kick : StepScheme::Move::Drift,
                             weights[middle - std::abs(middle - i)]});
  }
  return scheme;
}

}  // namespace

StepScheme StepScheme::exchanged() const {
  StepScheme result = *this;
  for (Stage& stage : result.stages) {
    if (stage.move == Move::GradientKick) {
      throw Error(
          "a force-gradient step has no form with kicks and drifts exchanged: use it as it is");
    }
    stage.move = stage.move == Move::Kick ? Move::Drift : Move::Kick;
  }
  return result;
}

StepScheme leapfrog() { return mirrored({0.5, 1}); }

StepScheme minimumNorm2(double lambda) { return mirrored({lambda, 0.5, 1 - 2 * lambda}); }

StepScheme forceGradient() {
  StepScheme scheme = minimumNorm2(1.0 / 6);
  scheme.stages[2].move = StepScheme::Move::GradientKick;
  return scheme;
}

StepScheme minimumNorm4FiveForces(const FiveForceWeights& weights) {
  const auto [theta, rho, lambda, mu] = weights;
  return mirrored({theta, rho, lambda, mu, 0.5 - lambda - theta, 1 - 2 * (mu + rho)});
}

StepScheme minimumNorm4FourForces(const FourForceWeights& weights) {
  const auto [rho, theta, lambda] = weights;
  return mirrored({rho, lambda, theta, 0.5 - lambda, 1 - 2 * (theta + rho)}).exchanged();
}

StepScheme creutzGocksch() {
  const double outer = 1 / (2 - std::cbrt(2.0));
  return mirrored({outer / 2, outer, (1 - outer) / 2, 1 - 2 * outer});
}

}  // namespace latjit
