// The links of HISQ quarks, without staggered phases or boundary signs:
//
//   Y = fat7Links(U)    W = projectedOntoU3(Y)    X = hisqFatLinks(W)    N = naikLink(W)
//
// Those of asqtad quarks are X = asqtadFatLinks(U, u0) and N = naikLink(U). All of it is DSL code
// that a tape can differentiate.
#pragma once

#include <latjit/gauge/links.h>
#include <latjit/gauge/su3.h>

#include <functional>

namespace latjit {

/// Keeps the force finite. On a link where Y^dagger Y has an eigenvalue below the threshold, the
/// derivative of the projection, and nothing else, takes Y^dagger Y + threshold in its place.
struct ForceFilter {
  double threshold = 5e-5;                 // 0 gives the exact derivative
  std::function<void(int links)> count{};  // is told of the links that were filtered
};

/// Paths of 1, 3, 5 and 7 links, with the weights 1/8, 1/16, 1/64 and 1/384.
AnyGaugeField fat7Links(const AnyGaugeField& u);

/// W = Y (Y^dagger Y)^(-1/2), whose determinant keeps its phase. Throws if a link is singular or
/// not finite.
GaugeField projectedOntoU3(const GaugeField& y, const ForceFilter& filter = {});

/// The same paths with 1 + epsilon / 8 for the single link, and Lepage's with -1/8. W is unitary.
AnyGaugeField hisqFatLinks(const AnyGaugeField& w, double naikEpsilon = 0);

/// The same paths with 5/8 for the single link, and Lepage's with -1/16. A path of n links is
/// divided by tadpole^(n - 1). U is unitary.
AnyGaugeField asqtadFatLinks(const AnyGaugeField& u, double tadpole = 1);

/// W_mu(x) W_mu(x+mu) W_mu(x+2mu)
AnyExpr naikLink(const AnyGaugeField& w, int mu);

/// The series through m^8 that makes a heavy quark's kinetic and rest masses equal at tree level.
double naikEpsilonFor(double mass);

// The same for typed links.

template <int N>
GaugeFieldN<N> fat7Links(const GaugeFieldN<N>& u) {
  return fat7Links(AnyGaugeField(u));
}

template <int N>
GaugeFieldN<N> hisqFatLinks(const GaugeFieldN<N>& w, double naikEpsilon = 0) {
  return hisqFatLinks(AnyGaugeField(w), naikEpsilon);
}

template <int N>
GaugeFieldN<N> asqtadFatLinks(const GaugeFieldN<N>& u, double tadpole = 1) {
  return asqtadFatLinks(AnyGaugeField(u), tadpole);
}

template <int N>
auto naikLink(const GaugeFieldN<N>& w, int mu) {
  return formulaOf<LatticeColorMatrixN<N>>(naikLink(AnyGaugeField::namesOf(w), mu));
}

}  // namespace latjit
