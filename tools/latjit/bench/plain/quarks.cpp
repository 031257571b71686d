#include "programs.h"

namespace latjit::cli::plain {
namespace {

void hop(LatticeFermion& out, const Links& u, const LatticeFermion& in, int sign, int parity) {
  const Subset& to = rb[parity];
  const Subset& from = rb[1 - parity];
  out[to] = zero;
  for (int mu = 0; mu < Nd; ++mu) {
    LatticeFermion turned;
    LatticeFermion half;
    turned[from] = Gamma(1 << mu) * in;
    if (sign < 0) turned[from] = -turned;
    half[from] = in - turned;
    out[to] += u[mu] * shift(half, FORWARD, mu);
    half[from] = in + turned;
    half[from] = adj(u[mu]) * half;
    out[to] += shift(half, BACKWARD, mu);
  }
}

void schur(LatticeFermion& out, const Links& u, const LatticeFermion& in, int sign) {
  const Real kappa = 0.12;
  LatticeFermion once;
  LatticeFermion twice;
  hop(once, u, in, sign, 0);
  hop(twice, u, once, sign, 1);
  out[rb[1]] = in - kappa * kappa * twice;
}

template <class Field>
void smear(Field& psi, const Links& u, double width, int steps) {
  const Real weight = width * width / (4 * steps);
  Field hops;
  Field moved;
  for (int step = 0; step < steps; ++step) {
    hops = Real(-2 * (Nd - 1)) * psi;
    for (int mu = 0; mu < Nd - 1; ++mu) {
      moved = shift(psi, FORWARD, mu);
      hops += u[mu] * moved;
      moved = adj(u[mu]) * psi;
      hops += shift(moved, BACKWARD, mu);
    }
    psi += weight * hops;
  }
}

DComplex overSlices(const LatticeComplex& density, const Set& slices) {
  const multi1d<DComplex> sums = sumMulti(density, slices);
  DComplex total = zero;
  for (int t = 0; t < sums.size(); ++t) total += sums[t];
  return total;
}

}  // namespace

void conjugateGradient(LatticeFermion& x, const Links& u, const LatticeFermion& b, int iterations) {
  LatticeFermion r = b;
  LatticeFermion p = b;
  LatticeFermion mp;
  LatticeFermion mmp;
  x = zero;
  Double rr = norm2(r, rb[1]);
  for (int k = 0; k < iterations; ++k) {
    schur(mp, u, p, 1);
    const Real alpha = rr / norm2(mp, rb[1]);
    schur(mmp, u, mp, -1);
    x[rb[1]] += alpha * p;
    r[rb[1]] -= alpha * mmp;
    const Double before = rr;
    rr = norm2(r, rb[1]);
    p[rb[1]] = r + Real(rr / before) * p;
  }
}

void biCGStab(LatticeFermion& x, const Links& u, const LatticeFermion& b, int iterations) {
  const Subset& sites = rb[1];
  LatticeFermion r = b;
  LatticeFermion p = b;
  LatticeFermion v;
  LatticeFermion t;
  LatticeFermion tmp;
  x = zero;
  DComplex rho = innerProduct(b, r, sites);
  for (int k = 0; k < iterations; ++k) {
    schur(v, u, p, 1);
    const Complex alpha = rho / innerProduct(b, v, sites);
    r[sites] -= alpha * v;
    schur(t, u, r, 1);
    const Double length = norm2(t, sites);
    const Complex omega = innerProduct(t, r, sites) / length;
    tmp[sites] = x + omega * r;
    x[sites] = tmp + alpha * p;
    r[sites] -= omega * t;
    const DComplex before = rho;
    rho = innerProduct(b, r, sites);
    const Complex beta = rho / before * (alpha / omega);
    tmp[sites] = p - omega * v;
    p[sites] = r + beta * tmp;
  }
}

void smearGaussian(LatticeFermion& psi, const Links& u, double width, int steps) {
  smear(psi, u, width, steps);
}

void smearGaussian(LatticePropagator& psi, const Links& u, double width, int steps) {
  smear(psi, u, width, steps);
}

DComplex mesons(const LatticePropagator& first, const LatticePropagator& second,
                const Set& slices) {
  const LatticePropagator anti = Gamma(15) * second * Gamma(15);
  DComplex total = zero;
  for (int n = 0; n < Ns * Ns; ++n) {
    LatticeComplex density;
    {
      const LatticePropagator turned = Gamma(n) * first * Gamma(n);
      density = trace(adj(anti) * turned);
    }
    total += overSlices(density, slices);
  }
  return total;
}

DComplex nucleon(const LatticePropagator& up, const LatticePropagator& down, const Set& slices) {
  LatticeComplex density;
  {
    const LatticePropagator left = down * Gamma(5);
    const LatticePropagator right = Gamma(5) * up;
    const LatticePropagator diquark = quarkContract13(left, right);
    LatticePropagator third = up + Gamma(8) * up;
    third *= Real(0.5);
    const LatticeColorMatrix closed = traceSpin(diquark);
    density = trace(third * closed);
    density += trace(third * diquark);
  }
  return overSlices(density, slices);
}

}  // namespace latjit::cli::plain
