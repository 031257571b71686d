// Gauge fields whose loops are known.
#pragma once

#include <latjit/gauge/observables.h>
#include <latjit/gauge/su3.h>

#include <numbers>

#include "tests/gauge/fixtures.h"

namespace latjit::test {

inline const std::vector<int> kGlueExtents{4, 4, 4, 8};

inline double linkDistance(const GaugeField& a, const GaugeField& b) {
  double total = 0;
  for (int mu = 0; mu < Nd; ++mu) total += distance(a[mu], b[mu]);
  return total / Nd;
}

/// How far the links are from SU(3).
inline double groupDefect(const GaugeField& u) {
  GaugeField projected = u;
  for (LatticeColorMatrix& link : projected) reunitarise(link);
  return linkDistance(u, projected);
}

/// diag(exp(i a), exp(i b), exp(-i (a + b)))
inline LatticeColorMatrix phases(const LatticeReal& a, const LatticeReal& b) {
  LatticeColorMatrix matrix;
  int colour = 0;
  for (const LatticeReal& angle : {a, b, LatticeReal(-a - b)}) {
    pokeColor(matrix, cmplx(cos(angle), sin(angle)), colour, colour);
    ++colour;
  }
  return matrix;
}

/// A constant field: every plaquette is diag(exp(i a), exp(-i a), 1), where a is `angle(0, 1)` in
/// the plane 01, `angle(2, 3)` in the plane 23, and 0 in the others.
struct UniformFlux {
  /// One quantum of flux through each whole plane.
  static double angle(int mu, int nu) {
    return 2 * std::numbers::pi / (Layout::lattSize()[mu] * Layout::lattSize()[nu]);
  }

  static GaugeField links() {
    GaugeField u(Nd);
    for (const auto [mu, nu] : {Plane{0, 1}, Plane{2, 3}}) {
      const int extent = Layout::lattSize()[mu];
      const LatticeReal along = Layout::latticeCoordinate(mu);
      const LatticeReal across = Layout::latticeCoordinate(nu);
      const LatticeReal ramp = angle(mu, nu) * along;
      const LatticeReal seam = where(along == extent - 1, -angle(mu, nu) * extent * across, 0);
      u[nu] = phases(ramp, -ramp);
      u[mu] = phases(seam, -seam);
    }
    return u;
  }
};

}  // namespace latjit::test
