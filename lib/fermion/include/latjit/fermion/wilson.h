// Wilson and clover quarks, normalised as in Chroma:
//
//   M = A + B - H / 2        A = m + sum_mu c_mu - (1/2) sum_{mu<nu} k_mu,nu g_mu g_nu F_mu,nu
//
// H is the hopping term with direction mu weighted by c_mu, and F the clover-leaf field strength.
// Both see the boundary phases. B is the twisted mass, if there is one.
#pragma once

#include <latjit/fermion/action.h>

#include <optional>

namespace latjit {

/// c_mu is 1 along the time direction and nu / xi0 otherwise. Isotropic as it stands.
struct Anisotropy {
  int timeDirection = Nd - 1;
  double xi0 = 1;
  double nu = 1;
};

/// With a + C for the A above, where a is its number, the exponential term is A = a exp(C / a)
/// (Francis et al., arXiv:1911.04533). It is positive, and its determinant is constant.
enum class CloverForm : bool { Linear, Exponential };

struct WilsonParams {
  double mass = 0;
  /// k is cloverTemporal in the planes that contain the time direction, and cloverSpatial / xi0 in
  /// the others. An isotropic action has its coefficient in both; Wilson's has 0.
  double cloverSpatial = 0;
  double cloverTemporal = 0;
  Anisotropy anisotropy{};
  FermionBoundary boundary{};
  CloverForm cloverForm = CloverForm::Linear;
  /// B = i mu g5, with mu = twistedMass on the even sites and twistedMass + oddTwist on the odd.
  double twistedMass = 0;
  double oddTwist = 0;
  /// If given, the field is a `LatticeDoublet`, and B = i mu g5 tau3 - splitting tau1.
  std::optional<double> splitting{};
};

/// Two flavours in one field: its colours are those of the first, and then those of the second.
using LatticeDoublet = LatticeFermionN<2 * Nc>;

AnyExpr doublet(const AnyExpr& first, const AnyExpr& second);
/// The fermion that is flavour 0 or 1.
AnyExpr flavourOf(const AnyExpr& doublet, int flavour);

/// m = 1 / (2 kappa) - 4, with anisotropy too.
double massFromKappa(double kappa);

/// Throws unless the parameters make sense.
FermionAction wilsonFermions(const WilsonParams& params);

/// A^-1 M + i g5 (twist + cloverTwist A), with the second term on the odd sites only. Its plain
/// even-odd form is the symmetric one of M plus that term. `params` may have no twist of their own.
FermionAction twistedSymmetricFermions(const WilsonParams& params, double twist,
                                       double cloverTwist);

/// In either precision. With EvenOdd, N = D_oo - H_oe D_ee^-1 H_eo / 4 on the odd sites, where
/// D = A + B; it throws if an extent is odd or D_ee is singular.
template <class Field = LatticeFermion>
LinearSystem<Field> wilsonSystem(const AnyGaugeField& u, const WilsonParams& params,
                                 Preconditioning preconditioning) {
  return fermionSystem<Field>(u, wilsonFermions(params), preconditioning);
}

/// ln det (A + B) on all sites or on one parity, for a tape too. It is NaN where the determinant is
/// negative. That of one twisted flavour is complex, and its modulus is taken.
Expr<LatticeReal::Site> cloverLogDeterminant(const AnyGaugeField& u, const WilsonParams& params,
                                             const Subset& sites);

}  // namespace latjit
