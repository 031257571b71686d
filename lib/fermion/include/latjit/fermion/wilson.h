// Wilson and clover quarks, normalised as in Chroma:
//
//   M = A - H / 2        A = m + sum_mu c_mu - (1/2) sum_{mu<nu} k_mu,nu g_mu g_nu F_mu,nu
//
// H is the hopping term with direction mu weighted by c_mu, and F the clover-leaf field strength.
// Both see the boundary phases.
#pragma once

#include <latjit/fermion/action.h>

namespace latjit {

/// c_mu is 1 along the time direction and nu / xi0 otherwise. Isotropic as it stands.
struct Anisotropy {
  int timeDirection = Nd - 1;
  double xi0 = 1;
  double nu = 1;
};

struct WilsonParams {
  double mass = 0;
  /// k is cloverTemporal in the planes that contain the time direction, and cloverSpatial / xi0 in
  /// the others. An isotropic action has its coefficient in both; Wilson's has 0.
  double cloverSpatial = 0;
  double cloverTemporal = 0;
  Anisotropy anisotropy{};
  FermionBoundary boundary{};
};

/// m = 1 / (2 kappa) - 4, with anisotropy too.
double massFromKappa(double kappa);

/// Throws unless the parameters make sense.
FermionAction wilsonFermions(const WilsonParams& params);

/// For LatticeFermion and LatticeFermionF. With EvenOdd, N = A_oo - H_oe A_ee^-1 H_eo / 4 on the
/// odd sites; it throws if an extent is odd or A_ee is singular.
template <class Field = LatticeFermion>
LinearSystem<Field> wilsonSystem(const GaugeField& u, const WilsonParams& params,
                                 Preconditioning preconditioning) {
  return fermionSystem<Field>(u, wilsonFermions(params), preconditioning);
}

/// ln det A on all sites or on one parity, for a tape too. It is NaN where the determinant is
/// negative.
Expr<LatticeReal::Site> cloverLogDeterminant(const GaugeField& u, const WilsonParams& params,
                                             const Subset& sites);

}  // namespace latjit
