// Projection of a site function c on spatial momenta, for a source at (x0, t0):
//
//   C(p, t) = sum over x of exp(+2 pi i sum_j p_j (x - x0)_j / L_j) c(x, (t0 + t) mod T)
//
// Time is the decay direction, and j runs over the other three in rising order.
#pragma once

#include <latjit/dsl.h>

#include <array>
#include <complex>
#include <vector>

namespace latjit {

using Momentum = std::array<int, Nd - 1>;

/// By momentum and time from the source.
using Correlator = std::vector<std::vector<std::complex<double>>>;

struct MomentumParams {
  int maxSquared = 0;  // all integer p with p^2 up to this, which is at most kMaxMomentumSquared
  /// Keeps p_0 >= p_1 >= p_2 >= 0, each as the mean over its permutations and changes of sign.
  bool averageEquivalent = false;
  int decayDirection = Nd - 1;
  std::array<int, Nd> origin{};  // the source
  Momentum offset{};             // added to every momentum
};

inline constexpr int kMaxMomentumSquared = 400;

/// Those of a projector, before the offset.
std::vector<Momentum> listMomenta(const MomentumParams& params);
/// The same after it.
std::vector<Momentum> listShiftedMomenta(const MomentumParams& params);

/// Holds one field of phases for each momentum.
class MomentumProjector {
 public:
  explicit MomentumProjector(const MomentumParams& params,
                             const Geometry& geometry = defaultGeometry());

  const MomentumParams& params() const { return params_; }
  /// With the last component slowest, each rising.
  const std::vector<Momentum>& momenta() const { return momenta_; }

  /// All momenta in one pass.
  Correlator project(const LatticeComplex& c) const;

 private:
  MomentumParams params_;
  std::vector<Momentum> momenta_;
  Set slices_;
  Batch<LatticeComplex> phases_;
};

}  // namespace latjit
