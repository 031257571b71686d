// What domain-wall quarks tell of their chiral symmetry.
#pragma once

#include <latjit/fermion/domain_wall.h>
#include <latjit/measure/propagator.h>

namespace latjit {

/// Sums over each slice along a direction, from slice 0 on. Away from the source, and with an even
/// number of layers, conservedAxial[t] - conservedAxial[t - 1] = 2 mass pseudoscalar[t] +
/// 2 midpoint[t].
struct WallCorrelators {
  /// On the link from t to t + 1. Empty unless b_s and c_s read the same from both walls.
  std::vector<double> conservedAxial;
  std::vector<double> localAxial;    // -Re tr S^dagger g_d S
  std::vector<double> midpoint;      // |P+ psi_(n-1) + P- psi_n|^2, for n = layers / 2
  std::vector<double> pseudoscalar;  // |S|^2
  /// For each s below n, the whole lattice's sum of |P- psi_s + P+ psi_(layers - 1 - s)|^2.
  std::vector<double> bulk;
};

struct WallPropagator : SolvedPropagator<AnyField> {
  WallCorrelators correlators;
};

/// The four-dimensional propagator S, with the correlators of the solutions psi behind it.
WallPropagator solveWallPropagator(const AnyGaugeField& u, const DomainWallParams& params,
                                   Preconditioning form, const Inverse& inverse,
                                   const AnyField& source, int direction = Nd - 1);

/// (1 - eps^2) s / 4, where eps is the action's approximation of the sign function. That does not
/// depend on the mass.
AnyField chiralDefect(const AnyGaugeField& u, DomainWallParams params, Preconditioning form,
                      const Inverse& inverse, const AnyField& s);

}  // namespace latjit
