// Tutorial 1: the plaquette, and its invariance under a gauge transformation.
#include <latjit/dsl.h>
#include <latjit/gauge/start.h>

#include <cstdio>

using namespace latjit;

/// U_mu(x) U_nu(x+mu) U_mu(x+nu)^dagger U_nu(x)^dagger, as a formula: nothing is computed yet.
auto loop(const GaugeField& u, int mu, int nu) {
  return u[mu] * shift(u[nu], FORWARD, mu) * adj(shift(u[mu], FORWARD, nu)) * adj(u[nu]);
}

double plaquette(const GaugeField& u) {
  Double total;
  for (int mu = 0; mu < Nd; ++mu) {
    for (int nu = mu + 1; nu < Nd; ++nu) total += sum(realTrace(loop(u, mu, nu)));
  }
  return toDouble(total) / (6.0 * Nc * Layout::vol());
}

int main(int argc, char** argv) try {
  initialize(argc, argv);
  Layout::setLattSize({4, 4, 4, 8});
  Layout::create();

  GaugeField u = startingField(GaugeStart::WeakField);
  const double before = plaquette(u);

  const LatticeColorMatrix g = startingField(GaugeStart::Disordered)[0];
  for (int mu = 0; mu < Nd; ++mu) u[mu] = g * u[mu] * adj(shift(g, FORWARD, mu));
  const double after = plaquette(u);

  if (Ranks::primary()) {
    std::printf("plaquette %.15f\nafter a gauge transformation %.15f\n", before, after);
    explain(realTrace(loop(u, 0, 1)));
  }
} catch (const Error& error) {
  Ranks::fail(error.what());
}
