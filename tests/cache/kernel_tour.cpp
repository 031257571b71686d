// Runs one statement of every kind on a small lattice, which leaves their kernels in the cache.
#include <latjit/dsl.h>
#include <latjit/dsl/layers.h>

using namespace latjit;

namespace {

template <class Links, class Fermion>
void wilson() {
  multi1d<Links> u(Nd);
  for (int mu = 0; mu < Nd; ++mu) u[mu] = 1;
  Fermion psi;
  Fermion chi;
  gaussian(psi);
  const auto hop = [&](int mu) {
    const Gamma g(1 << mu);
    return u[mu] * shift(psi - g * psi, FORWARD, mu) +
           shift(adj(u[mu]) * (psi + g * psi), BACKWARD, mu);
  };
  chi[rb[0]] = hop(0) + hop(1) + hop(2) + hop(3);
  fuse([&] {
    psi[rb[0]] += 0.5 * chi;
    innerProduct(psi, chi, rb[0]);
  });
}

template <class Field>
void functions() {
  Field x;
  Field y;
  random(x);
  random(y);
  Field z = sqrt(x) + floor(x) + ceil(x) + fabs(x) + exp(x) + log(x) + log10(x) + pow(x, y);
  z = sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + atan2(x, y);
  z = where(x < y, sinh(x) + cosh(x) + tanh(x), -fmod(x, y) / ldexp(x, y));
  globalMax(z);
}

void integersAndSubsets() {
  const LatticeInteger i = Layout::latticeCoordinate(0);
  const LatticeInteger j = Layout::latticeCoordinate(3);
  LatticeInteger k = (i * j - i / (j + 1) + i % 3) ^ ((i << j) | (~j >> 1)) ^ (fabs(-i) & j);
  const LatticeBoolean mask = (i <= j && !(i == k)) || j != k;
  k[mcb[3]] = where(shift(mask, FORWARD, 1), i, j);
  sum(k, mcb[3]);
  globalMin(k);
}

void batches() {
  Batch<LatticeColorVectorF> v(3);
  Batch<LatticeColorVectorF> w(3);
  const LatticeColorMatrixF u = 1;
  multi1d<RealF> weights(3);
  for (int i = 0; i < 3; ++i) weights[i] = 1;
  v = zero;
  w = perMember(weights) * (u * shift(v, FORWARD, 2));
  sumEach(localNorm2(w));
}

void layers() {
  const Geometry extended = defaultGeometry().extended(3);
  const LatticeComplexF z = 1;
  LatticeComplexF w(extended);
  w = LayerMatrix({{2, 2, 2}, {1, 1, 1}, FORWARD}).inverse() * shift(lift(z, extended), FORWARD, 3);
}

void propagators() {
  LatticePropagator q;
  gaussian(q);
  const Set slices = slicesAlong(Nd - 1);
  sumMulti(trace(adj(q) * Gamma(5) * q * Gamma(5)), slices);
  const LatticePropagator diquark = quarkContract13(q * Gamma(5), Gamma(5) * q);
  const LatticeSpinMatrix spins = traceColor(q * diquark);
  sum(spins);
}

}  // namespace

int main() {
  Layout::setLattSize({4, 4, 4, 4});
  Layout::create();
  wilson<LatticeColorMatrixD, LatticeFermionD>();
  wilson<LatticeColorMatrixF, LatticeFermionF>();
  functions<LatticeRealD>();
  functions<LatticeRealF>();
  integersAndSubsets();
  batches();
  layers();
  propagators();
}
