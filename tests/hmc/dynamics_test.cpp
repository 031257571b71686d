// Integrators are reversible and of their order, and trajectories sample their Hamiltonian.
#include <latjit/gauge/observables.h>
#include <latjit/gauge/su3.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/trajectory.h>

#include <cstdlib>

#include "tests/gauge/fixtures.h"

namespace latjit::test {
namespace {

const std::vector<int> kSmall{2, 2, 2, 4};

std::shared_ptr<Monomial> wilson(double beta) { return gaugeMonomial(wilsonAction(beta)); }

HybridMonteCarlo pureGauge(double beta, double length, const StepScheme& scheme, int steps) {
  const auto gauge = wilson(beta);
  return {{gauge}, {length, {{scheme, steps, {gauge}}}}};
}

/// Always from the same links and momenta.
Trajectory roundTrip(const HybridMonteCarlo& hmc) {
  RNG::setrn(11);
  GaugeField u = startingField(GaugeStart::Disordered);
  return runTrajectory(u, hmc, {.checkReversibility = true});
}

void checkOrder(HybridMonteCarlo hmc, int order) {
  const Trajectory coarse = roundTrip(hmc);
  hmc.integrator.scales[0].steps *= 2;
  const Trajectory fine = roundTrip(hmc);
  CHECK(std::abs(std::log2(coarse.deltaH() / fine.deltaH()) - order) < 0.1);
  CHECK(fine.reversibility->total < 1e-10);
  CHECK(fine.reversibility->links < 1e-13);
  CHECK(fine.reversibility->momenta < 1e-13);
}

TEST_CASE("each scheme is reversible, and its dH falls with the step at its order") {
  const std::pair<StepScheme, int> schemes[] = {{leapfrog(), 2},
                                                {leapfrog().exchanged(), 2},
                                                {minimumNorm2(), 2},
                                                {minimumNorm2().exchanged(), 2},
                                                {forceGradient(), 4},
                                                {minimumNorm4FourForces(), 4},
                                                {creutzGocksch(), 4},
                                                {minimumNorm4FiveForces(), 4},
                                                {minimumNorm4FiveForces().exchanged(), 4}};
  onEachBackend(kSmall, [&] {
    for (const auto& entry : schemes) {
      INFO("scheme ", &entry - schemes);
      checkOrder(pureGauge(5.7, 0.5, entry.first, 10), entry.second);
    }
  });
}

TEST_CASE("nested and anisotropic integrators keep their order") {
  onEachBackend(kSmall, [] {
    const auto soft = wilson(1.2);
    const auto stiff = wilson(4.5);
    const auto nested = [&](const StepScheme& outer, const StepScheme& inner) {
      return HybridMonteCarlo{{soft, stiff},
                              {0.5, {{outer, 8, {soft}}, {inner, 2, {stiff}}}, 1.7, 2}};
    };
    checkOrder(nested(minimumNorm2().exchanged(), leapfrog()), 2);
    checkOrder(nested(forceGradient(), forceGradient()), 4);
  });
}

TEST_CASE("each plane can have its own coupling, and the force is the slope of that action") {
  onEachBackend(kSmall, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    GaugeAction couplings;
    double expected = 0;
    for (int mu = 0; mu < Nd; ++mu) {
      for (int nu = mu + 1; nu < Nd; ++nu) {
        couplings.planes[mu][nu] = 1 + mu + 0.7 * nu * nu;
        const LatticeColorMatrix loop =
            u[mu] * shift(u[nu], FORWARD, mu) * adj(u[nu] * shift(u[mu], FORWARD, nu));
        expected -= couplings.planes[mu][nu] / Nc * toDouble(sum(real(trace(loop))));
      }
    }
    const auto monomial = gaugeMonomial(couplings);
    CHECK(monomial->action(u) == doctest::Approx(expected).epsilon(1e-12));
    const GaugeField x = drawMomenta(u);
    const auto actionAt = [&](double step) {
      GaugeField moved(Nd);
      for (int mu = 0; mu < Nd; ++mu) moved[mu] = exponential(step * x[mu]) * u[mu];
      return monomial->action(moved);
    };
    CHECK(-2 * toDouble(innerProductReal(x, monomial->force(u))) ==
          doctest::Approx((actionAt(1e-5) - actionAt(-1e-5)) / 2e-5).epsilon(1e-7));
  });
}

/// A constant force that counts its calls, and may have a fault.
struct Probe : Monomial {
  double action(const GaugeField& /*u*/) override { return value += creep; }
  void addForce(GaugeField& p, const GaugeField& /*u*/, const std::vector<double>& steps) override {
    ++forces;
    ColorMatrix f;
    pokeColor(f, cmplx(Real(0), Real(1.5)), 0, 0);
    pokeColor(f, cmplx(Real(0), Real(-1.5)), 1, 1);
    p[0] += steps[0] * f;
  }

  double value = 0;
  double creep = 0;
  int forces = 0;
};

TEST_CASE("a force is evaluated once between two drifts, and its size is reported") {
  onEachBackend(kSmall, [] {
    const auto outer = std::make_shared<Probe>();
    const auto inner = std::make_shared<Probe>();
    GaugeField u = startingField(GaugeStart::Unit);
    const Integrator integrator{1,
                                {{minimumNorm2(), 3, {outer}},
                                 {.scheme = leapfrog(), .monomials = {inner}, .maxStep = 0.05}}};
    const Trajectory trajectory =
        runTrajectory(u, {{outer, inner}, integrator}, {.monitorForces = true});
    CHECK(outer->forces == 2 * 3 + 1);
    CHECK(inner->forces == 2 * 3 * 4 + 1);
    const MonomialReport& report = trajectory.monomials[1];
    CHECK(report.forces == inner->forces);
    CHECK(report.norms.max == doctest::Approx(3));
    CHECK(report.norms.mean == doctest::Approx(3.0 / Nd));
    CHECK(report.norms.meanSquare == doctest::Approx(9.0 / Nd));
  });
}

TEST_CASE("monomials whose smearings have one name share them, and move the links alike") {
  onEachBackend(kSmall, [] {
    int smearings = 0;
    const auto doubled = [&](const AnyGaugeField& u) {
      ++smearings;
      AnyGaugeField links = u;
      links[0] = u[0] * shift(u[0], FORWARD, 0);
      return links;
    };
    const auto end = [&](const std::string& first, const std::string& second, bool monitored) {
      const auto monomial = [&](int nu, const std::string& name) -> std::shared_ptr<Monomial> {
        return gaugeMonomial(
            [nu](const GaugeField& u) -> LatticeReal { return realTrace(u[0] * adj(u[nu])); },
            Smearing(doubled, name));
      };
      RNG::setrn(11);
      GaugeField u = startingField(GaugeStart::Disordered);
      GaugeField p = drawMomenta(u);
      IntegratorHooks hooks;
      if (monitored) hooks.onForce = [](const Monomial&, const ForceNorms&) {};
      smearings = 0;
      integrate(
          u, p,
          {0.5,
           {{leapfrog(), 2, {monomial(1, first)}}, {minimumNorm2(), 1, {monomial(2, second)}}},
           2},
          hooks);
      return p[0];
    };
    const LatticeColorMatrix apart = end("", "", false);
    CHECK(smearings == 3 + 5);
    CHECK(distance(end("a", "a", false), apart) < 1e-14);
    CHECK(smearings == 5);
    CHECK(distance(end("a", "b", false), apart) == 0);
    CHECK(distance(end("a", "a", true), apart) < 1e-14);
    CHECK(smearings == 3 + 5);
  });
}

TEST_CASE("a failed trajectory leaves the links and the generator as they were") {
  onEachBackend(kSmall, [] {
    const auto probe = std::make_shared<Probe>();
    const HybridMonteCarlo hmc{{probe}, {1, {{leapfrog(), 1, {probe}}}}};
    GaugeField u = startingField(GaugeStart::Unit);
    probe->creep = 1e-9;
    CHECK_THROWS_WITH_AS(runTrajectory(u, hmc, {.warmUp = true, .checkReproducibility = true}),
                         doctest::Contains("not reproducible"), Error);
    probe->value = NAN;
    CHECK_THROWS_WITH_AS(runTrajectory(u, hmc, {.warmUp = true}), doctest::Contains("not finite"),
                         Error);
    Seed seed;
    RNG::savern(seed);
    CHECK(seed == Seed(11));
    CHECK(linkTrace(u) == 1);
    const StepScheme lopsided{{{StepScheme::Move::Kick, 1}, {StepScheme::Move::Drift, 1}}};
    CHECK_THROWS_WITH_AS(runTrajectory(u, pureGauge(1, 1, lopsided, 1)),
                         doctest::Contains("backwards"), Error);
  });
}

struct Average {
  void add(double x) {
    ++count;
    total += x;
    squares += x * x;
  }
  double mean() const { return total / count; }
  double error() const { return std::sqrt((squares / count - mean() * mean()) / (count - 1)); }

  int count = 0;
  double total = 0;
  double squares = 0;
};

/// The steps are so long that without the Metropolis test the plaquette would be far off. At strong
/// coupling it is beta / 18 + beta^2 / 216 - 5 beta^4 / 93312.
TEST_CASE("exp(-dH) averages to 1, and the plaquette to its strong-coupling series") {
  onEachBackend({4, 4, 4, 4}, [] {
    RNG::setrn(Seed::philox(5));
    const HybridMonteCarlo hmc = pureGauge(1, 1.6, leapfrog(), 6);
    GaugeField u = startingField(GaugeStart::Disordered);
    for (int update = 0; update < 10; ++update) runTrajectory(u, hmc, {.warmUp = true});
    constexpr int kBin = 10;
    Average weight;
    Average plaquette;
    int accepted = 0;
    for (int bins = std::getenv("LATJIT_FULL_TESTS") != nullptr ? 400 : 40; bins > 0; --bins) {
      double total = 0;
      for (int update = 0; update < kBin; ++update) {
        const Trajectory trajectory = runTrajectory(u, hmc);
        weight.add(std::exp(-trajectory.deltaH()));
        accepted += trajectory.accepted ? 1 : 0;
        total += plaquettes(u).mean;
      }
      plaquette.add(total / kBin);
    }
    CHECK(accepted < 0.9 * weight.count);
    CHECK(weight.error() < 0.06);
    CHECK(std::abs(weight.mean() - 1) < 3 * weight.error());
    CHECK(plaquette.error() < 1e-3);
    CHECK(std::abs(plaquette.mean() - (1 / 18.0 + 1 / 216.0 - 5 / 93312.0)) <
          3 * plaquette.error());
  });
}

TEST_CASE("trajectories with quarks keep their fields on the device, in memory that stays flat") {
  onEachBackend(kSmall, [] {
    const std::shared_ptr<Monomial> quarks =
        makeMonomial({twoFlavours(wilsonQuarks({.mass = 0.5}, Preconditioning::EvenOdd),
                                  {.predictor = {Predictor::Kind::LastSolution}})});
    const auto gauge = wilson(5.6);
    const HybridMonteCarlo hmc{{quarks, gauge},
                               {0.3, {{leapfrog(), 3, {quarks}}, {minimumNorm2(), 2, {gauge}}}}};
    const TrajectoryOptions everything{false, true, true, true};
    GaugeField u = startingField(GaugeStart::Disordered);
    for (int update = 0; update < 2; ++update) runTrajectory(u, hmc, everything);
    const Statistics before = statistics();
    CHECK(before.hostBytes > 0);  // the generator's table
    for (int update = 0; update < 4; ++update) {
      CHECK(runTrajectory(u, hmc, everything).reversibility->links < 1e-10);
    }
    CHECK(statistics().hostBytes == before.hostBytes);
    CHECK(statistics().spills == before.spills);
    CHECK(statistics().workingSet == before.workingSet);
    CHECK(statistics().poolHighWater == before.poolHighWater);
  });
}

}  // namespace
}  // namespace latjit::test
