#include <fmt/format.h>
#include <latjit/fermion/klein_gordon.h>

#include <cmath>

#include "clover.h"

namespace latjit {

FermionAction kleinGordonScalars(double mass, const Anisotropy& anisotropy,
                                 const FermionBoundary& boundary) {
  if (!std::isfinite(mass)) throw Error(fmt::format("the mass must be finite, not {}", mass));
  const auto formulas = [weights = detail::hoppingWeights(anisotropy),
                         diagonal = detail::diagonalOf({.mass = mass, .anisotropy = anisotropy})](
                            const QuarkLinks& u) {
    const auto hop = [links = u.weighted(weights)](const AnyExpr& x, Dagger /*dagger*/) {
      AnyExpr total = links.forward(x, 0) + links.backward(x, 0);
      for (int mu = 1; mu < Nd; ++mu) total = total + links.forward(x, mu) + links.backward(x, mu);
      return -0.5 * total;
    };
    Stencil m{hop, [=](const AnyExpr& x, Dagger /*dagger*/) { return diagonal * x; }};
    if (diagonal != 0)
      m.inverseDiagonal = [=](const AnyExpr& x, Dagger /*dagger*/) { return x / diagonal; };
    return m;
  };
  return {formulas, boundary, siteTypeOf<LatticeColorVector>};
}

}  // namespace latjit
