// One update of Hybrid Monte Carlo. It draws from the global generator in Chroma's order: the
// momenta, the pseudofermions, and one number for the Metropolis test if the energy has risen.
#pragma once

#include <latjit/hmc/integrator.h>

#include <optional>

namespace latjit {

struct HybridMonteCarlo {
  struct Copy {
    std::shared_ptr<Monomial> from;
    std::shared_ptr<Monomial> to;
  };

  /// The action that is sampled. Its monomials are refreshed in this order.
  Monomials hamiltonian;
  Integrator integrator;
  /// Pseudofermions for monomials that only the integrator has.
  std::vector<Copy> copies{};
};

struct TrajectoryOptions {
  bool warmUp = false;  // accept without a test
  bool monitorForces = false;
  bool checkReversibility = false;      // integrate back, and report how far off that ends
  bool checkReproducibility = false;    // do it all again, and throw unless the bits are the same
  std::function<void()> beforeForce{};  // may throw, to abandon the trajectory
};

struct Energy {
  double kinetic = 0;
  std::vector<double> actions{};  // of the Hamiltonian's monomials

  double potential() const;
  bool operator==(const Energy&) const = default;
};

/// Sizes of the differences from the start, after going there and back.
struct Reversibility {
  double kinetic = 0;
  double potential = 0;
  double total = 0;
  double links = 0;  // root mean square over links
  double momenta = 0;
};

/// What one monomial did on the way there.
struct MonomialReport {
  const Monomial* monomial = nullptr;
  std::int64_t iterations = 0;
  int forces = 0;      // that were monitored
  ForceNorms norms{};  // means and the maximum over those
};

struct Trajectory {
  Energy before;
  Energy after;
  bool accepted = false;
  std::vector<MonomialReport> monomials{};  // the Hamiltonian's, then the others
  std::optional<Reversibility> reversibility{};

  double deltaKinetic() const { return after.kinetic - before.kinetic; }
  double deltaPotential() const;
  double deltaH() const { return deltaKinetic() + deltaPotential(); }
  /// min(1, exp(-dH))
  double acceptance() const;
  std::int64_t iterations() const;
};

/// Imposes the integrator's boundary on `u`, and replaces it if the trajectory is accepted. An
/// energy that is not finite is an error. After any exception `u` and the generator are as they
/// were.
Trajectory runTrajectory(AnyGaugeField& u, const HybridMonteCarlo& hmc,
                         const TrajectoryOptions& options = {});

template <int N>
Trajectory runTrajectory(GaugeFieldN<N>& u, const HybridMonteCarlo& hmc,
                         const TrajectoryOptions& options = {}) {
  AnyGaugeField same = AnyGaugeField::namesOf(u);
  return runTrajectory(same, hmc, options);
}

}  // namespace latjit
