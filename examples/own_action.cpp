// HMC with a gauge action that the library does not know: plaquettes in the fundamental and the
// adjoint representation. Its force comes from differentiating the function below.
#include <latjit/gauge/observables.h>
#include <latjit/gauge/start.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/trajectory.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <cmath>
#include <cstdio>

using namespace latjit;

LatticeReal fundamentalAndAdjoint(const GaugeField& u) {
  constexpr double kFundamental = 6.5;
  constexpr double kAdjoint = -1.5;
  LatticeReal density;
  for (const auto [mu, nu] : kPlanes) {
    const LatticeComplex loop =
        trace(u[mu] * shift(u[nu], FORWARD, mu) * adj(u[nu] * shift(u[mu], FORWARD, nu))) / 3;
    density += kFundamental * (1 - real(loop)) + kAdjoint * (1 - localNorm2(loop));
  }
  return density;
}

int main(int argc, char** argv) try {
  initialize(argc, argv);
  Layout::setLattSize({4, 4, 4, 4});
  Layout::create();
  GaugeField u = startingField(GaugeStart::Unit);

  const Monomials action{gaugeMonomial(fundamentalAndAdjoint)};
  const HybridMonteCarlo hmc{action, {.length = 1, .scales = {{minimumNorm2(), 12, action}}}};
  double largest = 0;
  for (int n = 1; n <= 10; ++n) {
    const Trajectory trajectory = runTrajectory(u, hmc, {.warmUp = n <= 3});
    std::printf("%2d  dH %8.4f  %s  plaquette %.4f\n", n, trajectory.deltaH(),
                trajectory.accepted ? "accepted" : "rejected", plaquettes(u).mean);
    if (n > 3) largest = std::fmax(largest, std::fabs(trajectory.deltaH()));
  }
  return largest < 0.5 ? 0 : 1;  // only the true force conserves the energy
} catch (const Error& error) {
  Ranks::fail(error.what());
}
