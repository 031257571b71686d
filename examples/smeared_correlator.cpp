// Tutorial 2: a pion correlator from a Gaussian-smeared source, for free quarks.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/start.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/source.h>
#include <latjit/solver/solve.h>

#include <cstdio>

using namespace latjit;

/// (1 + width^2 / (4 steps) Laplacian)^steps q, in the three spatial directions.
template <class Field>
Field smear(const GaugeField& u, Field q, double width, int steps) {
  const auto neighbours = [&](int mu) {
    return u[mu] * shift(q, FORWARD, mu) + shift(adj(u[mu]) * q, BACKWARD, mu);
  };
  const auto laplacian = neighbours(0) + neighbours(1) + neighbours(2) - 6 * q;
  for (int step = 0; step < steps; ++step) q += width * width / (4 * steps) * laplacian;
  return q;
}

int main(int argc, char** argv) try {
  initialize(argc, argv);
  Layout::setLattSize({4, 4, 4, 8});
  Layout::create();
  const GaugeField u = startingField(GaugeStart::Unit);

  const WilsonParams action{.mass = 0.5, .boundary = {.factors = {1, 1, 1, -1}}};
  const auto solver = makeSolver(wilsonSystem(u, action, Preconditioning::EvenOdd), {});
  const LatticePropagator source = smear(u, pointSource({0, 0, 0, 0}), 1.5, 8);
  const LatticePropagator quark = solvePropagator(solver, source).field;

  const Gamma g5(15);
  const auto antiquark = g5 * quark * g5;
  const auto pion = sumMulti(realTrace(adj(antiquark) * g5 * quark * g5), slicesAlong(3));
  for (int t = 0; t < pion.size(); ++t) {
    if (Ranks::primary()) std::printf("C(%d) %.15e\n", t, toDouble(pion[t]));
  }
} catch (const Error& error) {
  Ranks::fail(error.what());
}
