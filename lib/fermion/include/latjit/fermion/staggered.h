// Naive staggered, asqtad and HISQ quarks, on colour vectors. M = m + D, with
//
//   (D psi)(x) = 1/2 sum_nu eta_nu(x) {       X_nu(x) psi(x+nu)  - X_nu(x-nu)^dagger psi(x-nu)
//                                     + c_N [ N_nu(x) psi(x+3nu) - N_nu(x-3nu)^dagger psi(x-3nu) ]
//                                     }
//
// and eta = 1, (-1)^x, (-1)^(x+y), (-1)^(x+y+z). Naive quarks have X = U and c_N = 0. The others
// have the links of hisq_links.h, and c_N = -1 / (24 u0^2) for asqtad and -(1 + epsilon) / 24 for
// HISQ. D is anti-Hermitian and joins sites of opposite parity. A chemical potential mu multiplies
// a hop by n sites in time by exp(n mu).
#pragma once

#include <latjit/fermion/action.h>
#include <latjit/fermion/hisq_links.h>

#include <complex>

namespace latjit {

enum class StaggeredAction { Naive, Hisq, Asqtad };

struct StaggeredParams {
  StaggeredAction action = StaggeredAction::Hisq;
  double naikEpsilon = 0;                              // of HISQ
  FermionBoundary boundary{.factors = {1, 1, 1, -1}};  // each factor is 1 or -1
  double tadpole = 1;                                  // u0, of asqtad
};

/// c_N
double threeLinkWeight(const StaggeredParams& params);

/// D, in the precision W; with W = AnySite, in double precision for any number of colours. Its
/// results are formulas of one kernel, and `psi` is a field, a batch or a formula: `chi[even] =
/// d(psi)`.
template <class W = double>
struct StaggeredHopping {
  static constexpr bool kAnyGroup = std::is_same_v<W, AnySite>;
  using Vector = Expr<std::conditional_t<kAnyGroup, AnySite, detail::ColorVectorSite<W>>>;
  using Links =
      std::conditional_t<kAnyGroup, AnyGaugeField, multi1d<OLattice<detail::ColorMatrixSite<W>>>>;

  /// D(mu) psi. D(mu)^dagger is -D(-conj mu).
  Vector operator()(const Vector& psi, std::complex<double> mu = 0) const;
  /// M_k psi, where M_k is derivative number k >= 1 of M with respect to mu.
  Vector derivative(int k, const Vector& psi, std::complex<double> mu = 0) const;

  Geometry geometry() const { return oneLink[0].geometry(); }

  Links oneLink;               // X, with eta and the boundary phases
  Links threeLink;             // N likewise, which is unitary; none for naive quarks
  double threeLinkWeight = 0;  // c_N
};

extern template struct StaggeredHopping<double>;
extern template struct StaggeredHopping<float>;
extern template struct StaggeredHopping<AnySite>;

using AnyStaggeredHopping = StaggeredHopping<AnySite>;

/// Smears the links if the action asks for it. A tape can differentiate it. Throws if an extent is
/// odd, and for HISQ unless there are three colours.
AnyStaggeredHopping staggeredHopping(const AnyGaugeField& u, const StaggeredParams& params = {},
                                     const ForceFilter& filter = {});
StaggeredHopping<> staggeredHopping(const GaugeField& u, const StaggeredParams& params = {},
                                    const ForceFilter& filter = {});

struct HoppingStorage {
  int threeLinkReals = 13;   // 18, 14 or 13; X always has 18
  bool sixteenBits = false;  // for single precision
};

/// The same D in the precision W, which is double or float, with compressed links.
template <class W>
StaggeredHopping<W> storedHopping(const StaggeredHopping<>& d, const HoppingStorage& storage = {});

/// M as an action like any other. Its smearing gives X and then any N, with all their phases.
FermionAction staggeredFermions(double mass, const StaggeredParams& params = {},
                                const ForceFilter& filter = {});

/// M(mu) on all sites.
LinearOperator<LatticeColorVector> staggeredOperator(const StaggeredHopping<>& d, double mass,
                                                     std::complex<double> mu = 0);

/// K = m^2 - D_eo D_oe on the even sites. It is positive, and det K = det M.
LinearOperator<LatticeColorVector> staggeredEvenOperator(const StaggeredHopping<>& d, double mass);

/// M x = b as K x_e = m b_e - D_eo b_o and x_o = (b_o - D_oe x_e) / m, for m > 0. The residual of M
/// is that of K divided by m.
LinearSystem<LatticeColorVector> staggeredSystem(const StaggeredHopping<>& d, double mass);

}  // namespace latjit
