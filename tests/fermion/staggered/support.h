// What the tests of staggered quarks share.
#pragma once

#include <latjit/fermion/hisq_links.h>
#include <latjit/fermion/staggered.h>
#include <latjit/gauge/observables.h>

#include <cstdlib>

#include "tests/gauge/fixtures.h"

namespace latjit::test {

inline const std::vector<int> kStaggeredExtents{4, 4, 4, 8};

inline bool fullTests() { return std::getenv("LATJIT_FULL_TESTS") != nullptr; }

/// exp(spread X) for Gaussian X. At 0.3 the plaquette is that of a thermalised field.
inline GaugeField scatteredLinks(double spread = 0.3) {
  GaugeField u(Nd);
  for (LatticeColorMatrix& link : u) {
    link = exponential(spread * tracelessAntiHermitian(noise<LatticeColorMatrix>()));
  }
  return u;
}

}  // namespace latjit::test
