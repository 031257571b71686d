// Tutorial 5: SU(2) gauge theory in two dimensions by the Metropolis method, with the action
// S = -(beta / 2) sum tr P. On a large lattice the plaquette is exactly I_2(beta) / I_1(beta).
#include <latjit/dsl.h>

#include <cmath>
#include <cstdio>

using namespace latjit;

using Link = LatticeColorMatrixN<2>;

/// A random element near 1, as likely as its inverse.
Link randomStep(double size) {
  Link g;
  gaussian(g);
  const auto antiHermitian = g - adj(g);
  const auto step = 1 + size * (antiHermitian - trace(antiHermitian) / 2);
  return step / sqrt(localNorm2(step) / 2);
}

/// tr[U_mu(x) staples(x)] is the sum of the two plaquettes that hold that link.
auto staples(const multi1d<Link>& u, int mu) {
  const int nu = 1 - mu;
  const auto ahead = shift(u[nu], FORWARD, mu);
  return ahead * adj(shift(u[mu], FORWARD, nu)) * adj(u[nu]) +
         shift(adj(ahead) * adj(u[mu]) * u[nu], BACKWARD, nu);
}

/// Links of one direction and parity share no plaquette, so they are updated together.
void sweep(multi1d<Link>& u, double beta) {
  for (int mu = 0; mu < 2; ++mu) {
    for (const Subset& sites : {even, odd}) {
      LatticeReal chance;
      random(chance);
      const auto trial = randomStep(0.2) * u[mu];
      const auto gain = beta / 2 * realTrace((trial - u[mu]) * staples(u, mu));
      u[mu][sites] = where(chance < exp(gain), trial, u[mu]);
    }
  }
}

int main(int argc, char** argv) try {
  initialize(argc, argv);
  Layout::setLattSize({32, 32});
  Layout::create();

  constexpr double kBeta = 2;
  constexpr int kWarmUp = 200;
  constexpr int kSweeps = 1000;
  multi1d<Link> u(2);
  u = 1;
  double plaquette = 0;
  for (int i = -kWarmUp; i < kSweeps; ++i) {
    sweep(u, kBeta);
    if (i < 0) continue;
    plaquette += toDouble(sum(realTrace(u[0] * staples(u, 0)))) / (4.0 * Layout::vol() * kSweeps);
  }
  const double exact = std::cyl_bessel_i(2, kBeta) / std::cyl_bessel_i(1, kBeta);
  if (Ranks::primary()) std::printf("plaquette %.5f\nexact %.5f\n", plaquette, exact);
} catch (const Error& error) {
  Ranks::fail(error.what());
}
