// The Wilson hopping term, for links and fermions of any precision:
//
//   (H psi)(x) = sum_mu [ (1 - g_mu) U_mu(x) psi(x+mu) + (1 + g_mu) U_mu(x-mu)^dagger psi(x-mu) ]
//
// It joins sites of opposite parity. H^dagger = g5 H g5 has the signs of g_mu exchanged.
#pragma once

#include <latjit/fermion/boundary.h>
#include <latjit/solver/operator.h>

namespace latjit {

/// The two terms of one direction. `u` is an array of links or `QuarkLinks`, and `psi` is a
/// field, a batch or an expression.
template <class Links, LatticeValue X>
auto wilsonHop(const Links& u, const X& psi, int mu, Dagger dagger = Dagger::No) {
  const Gamma g(1 << mu);
  const auto forward = dagger == Dagger::No ? psi - g * psi : psi + g * psi;
  const auto backward = dagger == Dagger::No ? psi + g * psi : psi - g * psi;
  if constexpr (std::is_same_v<Links, QuarkLinks>) {
    return u.forward(forward, mu) + u.backward(backward, mu);
  } else {
    return u[mu] * shift(forward, FORWARD, mu) + shift(adj(u[mu]) * backward, BACKWARD, mu);
  }
}

/// `chi[rb[0]] = wilsonHopping(u, psi)` is one kernel of 1,320 flops a site.
template <class Links, LatticeValue X>
auto wilsonHopping(const Links& u, const X& psi, Dagger dagger = Dagger::No) {
  const auto hop = [&](int mu) { return wilsonHop(u, psi, mu, dagger); };
  return hop(0) + hop(1) + hop(2) + hop(3);
}

}  // namespace latjit
