// A quark action that the library does not know: Wilson quarks with a twisted mass,
//
//   M = 4 + m + i mu gamma_5 - H / 2
//
// Its three formulas give it even-odd preconditioning, 16-bit solves, a propagator and HMC.
#include <latjit/fermion/hopping.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge/stout.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/trajectory.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/source.h>
#include <latjit/solver/solve.h>

#include <cmath>
#include <cstdio>

using namespace latjit;

FermionAction twistedMass(double mass, double mu) {
  const double a = 4 + mass;
  const auto twist = [mu](const AnyExpr& x, Dagger dagger) {
    return (dagger == Dagger::No ? mu : -mu) * timesI(Gamma(15) * x);
  };
  const auto formulas = [=](const QuarkLinks& u) -> Stencil {
    return {
        .hop = [u](const AnyExpr& x, Dagger dagger) { return -0.5 * wilsonHopping(u, x, dagger); },
        .diagonal = [=](const AnyExpr& x, Dagger dagger) { return a * x + twist(x, dagger); },
        .inverseDiagonal =
            [=](const AnyExpr& x, Dagger dagger) {
              return 1 / (a * a + mu * mu) * (a * x - twist(x, dagger));
            }};
  };
  return {formulas, {.factors = {1, 1, 1, -1}}};
}

/// Moving the links along the force F by a step e changes the action by -2 e |F|^2.
double errorOfForce(Monomial& quarks, const GaugeField& u) {
  constexpr double kStep = 1e-4;
  quarks.refresh(u);
  const GaugeField force = quarks.force(u);
  const auto actionAt = [&](double step) {
    GaugeField moved(Nd);
    for (int mu = 0; mu < Nd; ++mu) moved[mu] = exponential(step * force[mu]) * u[mu];
    return quarks.action(moved);
  };
  const double slope = (actionAt(kStep) - actionAt(-kStep)) / (2 * kStep);
  return std::abs(slope / (-2 * toDouble(norm2(force))) - 1);
}

int main(int argc, char** argv) try {
  initialize(argc, argv);
  Layout::setLattSize({4, 4, 4, 8});
  Layout::create();
  GaugeField u = startingField(GaugeStart::WeakField);
  const FermionAction action = twistedMass(0.1, 0.2);
  const SolverParams params{.precision = Precision::Half};

  const auto solver = makeSolver(fermionSystem(u, action, Preconditioning::EvenOdd), params);
  const LatticePropagator quark = solvePropagator(solver, pointSource({0, 0, 0, 0})).field;
  const std::vector<double> pion = sliceNorms(quark, 3);

  const std::shared_ptr<Monomial> quarks =
      makeMonomial({twoFlavours(dynamicalQuarks(action, Preconditioning::EvenOdd), {params})});
  const double error = errorOfForce(*quarks, u);
  const Monomials monomials{gaugeMonomial(wilsonAction(5.6)), quarks};
  const HybridMonteCarlo hmc{monomials,
                             {.length = 0.2, .scales = {{minimumNorm2(), 5, monomials}}}};
  const double deltaH = runTrajectory(u, hmc, {}).deltaH();

  if (Ranks::primary()) {
    for (std::size_t t = 0; t < pion.size(); ++t) std::printf("C(%zu) %.12e\n", t, pion[t]);
    std::printf("error of the force %.1e\ndH %.4f\n", error, deltaH);
  }
  return error < 1e-6 && std::abs(deltaH) < 0.5 ? 0 : 1;
} catch (const Error& error) {
  Ranks::fail(error.what());
}
