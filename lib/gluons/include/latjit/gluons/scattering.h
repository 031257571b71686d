// The cross section of g g -> 2 to 10 gluons at a hadron collider, at leading order and leading
// colour, by Monte Carlo over a one-dimensional lattice of events. Energies are in GeV.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace latjit {

/// The hadrons' gluon density and the strong coupling, at knots. Scales rise, and one that is given
/// twice is a threshold.
struct GluonDensity {
  std::vector<double> x;
  std::vector<double> scales;
  std::vector<double> values;  ///< x g(x, Q), with x fastest
  std::vector<double> couplingScales{};
  std::vector<double> couplings{};
};

/// Every outgoing gluon is a jet that must pass them, in the laboratory.
struct JetCuts {
  double leastPt = 20;
  double mostEta = 2.5;
  double leastSeparation = 0.4;  ///< sqrt(d eta^2 + d phi^2)
};

struct ScatteringParams {
  int gluons = 4;  ///< with the two that come in
  std::int64_t events = 1'000'000;
  std::uint64_t seed = 1;
  double energy = 14'000;
  JetCuts cuts{};
  /// Density and coupling are taken at the scale `fixedScale` + `htScale` H_T.
  double fixedScale = 91.188;
  double htScale = 0;
  std::optional<double> coupling{};  ///< alpha_s at every scale, instead of the density's
  bool singlePrecision = false;      ///< of momenta and amplitudes; weights and sums are double
  int bins = 20;
  /// Where the histograms end. By default that follows from the cuts.
  std::optional<double> mostHt{};
  std::optional<double> mostSeparation{};
  /// A rank takes 2^chunkBits events at a time; by default that follows from `events`. It changes
  /// only the rounding of the sums.
  std::optional<int> chunkBits{};
};

struct MonteCarloValue {
  double value = 0;
  double error = 0;
};

/// Of an observable X.
struct Distribution {
  MonteCarloValue mean;
  std::vector<double> edges;
  std::vector<MonteCarloValue> picobarns;  ///< in each bin
  std::vector<MonteCarloValue> shape;      ///< (1 / sigma) d sigma / dX
  MonteCarloValue overflow;                ///< picobarns from the last edge on
};

struct CrossSection {
  MonteCarloValue picobarns;
  std::int64_t evaluated = 0;  ///< events that passed the cuts; only they get an amplitude
  double largestShare = 0;     ///< of one event in the cross section
  Distribution ht;             ///< the sum of the jets' transverse momenta
  Distribution leastSeparation;
};

class GluonScattering {
 public:
  /// Throws for parameters that cannot be used, or that need the density outside its knots.
  GluonScattering(const ScatteringParams& params, const GluonDensity& density);

  /// Collective. The bits of the result depend on neither the ranks nor the back end. Throws if no
  /// event passes the cuts.
  CrossSection run();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace latjit
