// A whole measurement in the language alone: make links, solve the Wilson-Dirac equation for a
// point source, and print the pion correlator. Each statement becomes a kernel when it first runs.
#include <latjit/dsl.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <cstdio>

using namespace latjit;

namespace {

constexpr int kTime = 3;
constexpr double kMass = 0.2;

/// Small random unitary links: exp(X) for an anti-Hermitian X, by its series.
GaugeField randomLinks() {
  GaugeField u(Nd);
  for (LatticeColorMatrix& link : u) {
    LatticeColorMatrix x;
    gaussian(x);
    x = 0.05 * (x - adj(x));
    x -= trace(x) / Nc;
    link = 1;
    for (int n = 16; n > 0; --n) link = 1 + x * link / n;
  }
  return u;
}

double plaquette(const GaugeField& u) {
  Double total = 0;
  for (int mu = 0; mu < Nd; ++mu) {
    for (int nu = 0; nu < mu; ++nu) {
      total += sum(
          realTrace(u[mu] * shift(u[nu], FORWARD, mu) * adj(u[nu] * shift(u[mu], FORWARD, nu))));
    }
  }
  return toDouble(total / (6 * Nc * Layout::vol()));
}

auto hop(const GaugeField& u, const LatticeFermion& psi, int mu) {
  const Gamma g(1 << mu);
  return u[mu] * shift(psi - g * psi, FORWARD, mu) +
         shift(adj(u[mu]) * (psi + g * psi), BACKWARD, mu);
}

/// The Hermitian operator Q = gamma_5 M, in one kernel.
LatticeFermion dirac(const GaugeField& u, const LatticeFermion& psi) {
  const auto hopping = hop(u, psi, 0) + hop(u, psi, 1) + hop(u, psi, 2) + hop(u, psi, 3);
  return Gamma(15) * ((Nd + kMass) * psi - 0.5 * hopping);
}

/// M^-1 b, by conjugate gradients on Q^2 x = Q gamma_5 b.
LatticeFermion solve(const GaugeField& u, const LatticeFermion& b) {
  LatticeFermion x;
  LatticeFermion r = dirac(u, Gamma(15) * b);
  LatticeFermion p = r;
  Double squared = norm2(r);
  for (int iteration = 0; iteration < 1000 && toBool(squared > 1e-22); ++iteration) {
    const LatticeFermion qp = dirac(u, p);
    const Double alpha = squared / norm2(qp);
    const Double before = squared;
    fuse([&] {  // two statements and a sum, in one kernel
      x += alpha * p;
      r -= alpha * dirac(u, qp);
      squared = norm2(r);
    });
    p = r + squared / before * p;
  }
  if (toBool(norm2(Gamma(15) * dirac(u, x) - b) < 1e-18)) return x;
  throw Error("the solver did not converge");
}

}  // namespace

int main(int argc, char** argv) try {
  initialize(argc, argv);
  Layout::setLattSize({4, 4, 4, 8});
  Layout::create();
  GaugeField u = randomLinks();
  std::printf("plaquette %.12f\n", plaquette(u));

  // Quarks are antiperiodic in time.
  const int extent = Layout::lattSize()[kTime];
  u[kTime] = where(Layout::latticeCoordinate(kTime) == extent - 1, -u[kTime], u[kTime]);

  // The pion is the sum of |S|^2 over the twelve columns of the propagator.
  LatticeReal pion;
  for (int column = 0; column < Ns * Nc; ++column) {
    Fermion unit;
    unit.elem().elem(column / Nc).elem(column % Nc).real() = 1;
    LatticeFermion source;
    pokeSite(source, unit, {0, 0, 0, 0});
    pion += localNorm2(solve(u, source));
  }

  const multi1d<Double> correlator = sumMulti(pion, slicesAlong(kTime));
  for (int t = 0; t < extent; ++t) std::printf("%2d  %.9e\n", t, toDouble(correlator[t]));
} catch (const Error& error) {
  Ranks::fail(std::string("pion: ") + error.what());
}
