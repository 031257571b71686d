// A monomial's force against finite differences of its action.
#pragma once

#include <latjit/gauge/stout.h>
#include <latjit/hmc/monomial.h>

#include "tests/tape/differences.h"

namespace latjit::test {

inline GaugeField randomAlgebra() {
  GaugeField x(Nd);
  for (auto& link : x) link = tracelessAntiHermitian(noise<LatticeColorMatrix>());
  return x;
}

inline GaugeField moved(const GaugeField& u, const GaugeField& x, double step) {
  GaugeField result(Nd);
  for (int mu = 0; mu < Nd; ++mu) result[mu] = exponential(step * x[mu]) * u[mu];
  return result;
}

/// Refreshes, and compares 2 tr(X F) with the slope of the action along a random X.
inline void checkForce(Monomial& monomial, const GaugeField& u) {
  monomial.refresh(u);
  const GaugeField x = randomAlgebra();
  const double slope = slopeOf([&](double step) { return monomial.action(moved(u, x, step)); });
  const GaugeField force = monomial.force(u);
  CHECK(-2 * toDouble(innerProductReal(x, force)) == within1e7(slope));
  CHECK(distance<LatticeColorMatrix>(tracelessAntiHermitian(force[0]), force[0]) < 1e-14);
}

}  // namespace latjit::test
