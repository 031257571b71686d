#include "programs.h"

namespace latjit::cli::plain {
namespace {

/// The traceless anti-Hermitian part of the staples times the adjoint link.
void loopsOf(LatticeColorMatrix& loops, const Links& u, int mu) {
  LatticeColorMatrix staples = zero;
  LatticeColorMatrix next;
  LatticeColorMatrix corner;
  for (int nu = 0; nu < Nd; ++nu) {
    if (nu == mu) continue;
    next = shift(u[nu], FORWARD, mu);
    corner = u[nu] * shift(u[mu], FORWARD, nu);
    staples += corner * adj(next);
    corner = adj(u[nu]) * u[mu];
    corner = corner * next;
    staples += shift(corner, BACKWARD, nu);
  }
  loops = staples * adj(u[mu]);
  loops -= adj(loops);
  const LatticeComplex mean = trace(loops) / Real(Nc);
  loops -= mean;
  loops *= Real(0.5);
}

/// link <- exp(generator) link
void rotate(LatticeColorMatrix& link, const LatticeColorMatrix& generator) {
  constexpr int kLastOrder = 16;
  LatticeColorMatrix term = link;
  for (int n = 1; n <= kLastOrder; ++n) {
    term = generator * term;
    term *= Real(1.0 / n);
    link += term;
  }
}

}  // namespace

void kick(Links& momenta, const Links& u) {
  for (int mu = 0; mu < Nd; ++mu) {
    LatticeColorMatrix force;
    loopsOf(force, u, mu);
    momenta[mu] += Real(0.01) * force;
  }
}

void smearStout(Links& smeared, const Links& u, double rho) {
  for (int mu = 0; mu < Nd; ++mu) {
    LatticeColorMatrix generator;
    loopsOf(generator, u, mu);
    generator *= Real(rho);
    smeared[mu] = u[mu];
    rotate(smeared[mu], generator);
  }
}

void flowStep(Links& flowed, const Links& u, double step) {
  constexpr std::array kForce{0.25, 8.0 / 9, 0.75};
  constexpr std::array kMemory{0.0, -17.0 / 9, -1.0};
  Links generators(Nd);
  for (int mu = 0; mu < Nd; ++mu) generators[mu] = zero;
  flowed = u;
  for (std::size_t stage = 0; stage < kForce.size(); ++stage) {
    for (int mu = 0; mu < Nd; ++mu) {
      LatticeColorMatrix force;
      loopsOf(force, flowed, mu);
      generators[mu] *= Real(kMemory[stage]);
      generators[mu] += Real(kForce[stage] * step) * force;
    }
    for (int mu = 0; mu < Nd; ++mu) rotate(flowed[mu], generators[mu]);
  }
}

void cloverLeaves(Links& planes, const Links& u) {
  int plane = 0;
  for (int mu = 0; mu < Nd; ++mu) {
    for (int nu = mu + 1; nu < Nd; ++nu) {
      const LatticeColorMatrix far = shift(u[nu], FORWARD, mu);
      const LatticeColorMatrix high = shift(u[mu], FORWARD, nu);
      LatticeColorMatrix one = u[mu] * far;
      LatticeColorMatrix other = u[nu] * high;
      LatticeColorMatrix leaves = one * adj(other);
      LatticeColorMatrix leaf = adj(other) * one;
      leaf = shift(leaf, BACKWARD, nu);
      leaves += shift(leaf, BACKWARD, mu);
      one = far * adj(high);
      other = adj(u[nu]) * u[mu];
      leaves += shift(one * other, BACKWARD, mu);
      leaves += shift(other * one, BACKWARD, nu);
      leaves -= adj(leaves);
      planes[plane++] = Real(0.125) * leaves;
    }
  }
}

}  // namespace latjit::cli::plain
