// The README's hopping term on noise. It prints the result's norm.
#include <latjit/dsl.h>

#include <cstdio>

using namespace latjit;

namespace {

auto hop(const multi1d<LatticeColorMatrix>& u, const LatticeFermion& psi, int mu) {
  const Gamma g(1 << mu);
  return u[mu] * shift(psi - g * psi, FORWARD, mu) +
         shift(adj(u[mu]) * (psi + g * psi), BACKWARD, mu);
}

}  // namespace

int main() {
  setDefaultGeometry(Geometry({4, 4, 4, 8}));
  multi1d<LatticeColorMatrix> u(Nd);
  LatticeFermion psi;
  LatticeFermion chi = zero;
  for (int mu = 0; mu < Nd; ++mu) gaussian(u[mu]);
  gaussian(psi);
  synchronize();
  chi[rb[0]] = hop(u, psi, 0) + hop(u, psi, 1) + hop(u, psi, 2) + hop(u, psi, 3);
  synchronize();
  std::printf("%.17g\n", toDouble(norm2(chi)));
}
