// Small loops of links on a four-dimensional lattice. Below, < > is the mean over sites and
// P_mu,nu = U_mu(x) U_nu(x+mu) U_mu(x+nu)^dagger U_nu(x)^dagger.
//
// With open boundaries, a mean is over the links and plaquettes that exist, and the plaquettes
// within the first and the last slice count half. Other boundaries change nothing.
#pragma once

#include <latjit/gauge/boundary.h>

#include <array>
#include <complex>

namespace latjit {

struct Plane {
  int mu;
  int nu;
};

/// The planes mu < nu in Chroma's order: the last three contain direction 3.
inline constexpr std::array<Plane, 6> kPlanes{{{0, 1}, {0, 2}, {1, 2}, {0, 3}, {1, 3}, {2, 3}}};

/// <Re tr P> / N
struct Plaquettes {
  std::array<double, 6> planes{};  // as kPlanes
  double mean = 0;                 // w_plaq
  double spatial = 0;              // s_plaq
  double temporal = 0;             // t_plaq
};

Plaquettes plaquettes(const AnyGaugeField& u, const GaugeBoundary& boundary = {});

/// 1 - Re tr P_mu,nu / N at each site.
LatticeReal plaquetteDensity(const AnyGaugeField& u, int mu, int nu);

/// <Re tr U> / N, over all directions.
double linkTrace(const AnyGaugeField& u, const GaugeBoundary& boundary = {});

/// <tr U_mu(x) U_mu(x+mu) ...> / N, once round the lattice.
std::complex<double> polyakovLoop(const AnyGaugeField& u, int mu);

/// Chroma's `Observables`.
struct GaugeObservables {
  Plaquettes plaquettes;
  double link = 0;
  std::array<std::complex<double>, Nd> polyakovLoops{};
};

GaugeObservables gaugeObservables(const AnyGaugeField& u, const GaugeBoundary& boundary = {});

/// F_mu,nu = (Q - Q^dagger) / 8, where Q sums the four plaquettes that start at x and turn as
/// P_mu,nu does. The trace is not removed.
AnyField fieldStrength(const AnyGaugeField& u, int mu, int nu);

template <int N>
LatticeColorMatrixN<N> fieldStrength(const GaugeFieldN<N>& u, int mu, int nu) {
  return fieldStrength(AnyGaugeField(u), mu, nu).as<LatticeColorMatrixN<N>>();
}

}  // namespace latjit
