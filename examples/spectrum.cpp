// A hadron spectrum with the physics library: clover quarks on a generated field.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/start.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/source.h>
#include <latjit/options.h>
#include <latjit/ranks.h>
#include <latjit/solver/solve.h>

#include <cmath>
#include <cstdio>

using namespace latjit;

int main(int argc, char** argv) try {
  initialize(argc, argv);
  constexpr int kTimeExtent = 16;
  constexpr double kKappa = 0.12;
  setDefaultGeometry(Geometry({8, 8, 8, kTimeExtent}));
  const GaugeField u = startingField(GaugeStart::WeakField);
  std::printf("8x8x8x%d weak field on the %s back end, plaquette %.9f\n", kTimeExtent,
              nameOf(defaultGeometry().backend()).c_str(), plaquettes(u).mean);

  const WilsonParams action{.mass = massFromKappa(kKappa),
                            .cloverSpatial = 1,
                            .cloverTemporal = 1,
                            .boundary = {.factors = {1, 1, 1, -1}}};
  const auto solver = makeSolver(wilsonSystem(u, action, Preconditioning::EvenOdd),
                                 {.method = SolverMethod::BiCGStab, .tolerance = 1e-10});
  const QuarkPropagator quark = solvePropagator(solver, pointSource({0, 0, 0, 0}));
  int iterations = 0;
  for (const ColumnSolve& column : quark.columns) iterations += column.result.iterations;
  std::printf("clover quarks at kappa %g: 12 solves, %d iterations\n\n", kKappa, iterations);

  const MomentumProjector atRest({.maxSquared = 0});
  const auto mesons = mesonCorrelators(quark.field, quark.field, atRest);
  const auto baryons = baryonCorrelators(quark.field, quark.field, atRest, {.timeBoundary = -1});

  std::printf(" t");
  for (const char* name : {"pion", "rho", "nucleon", "Delta"}) std::printf("%12s   mass", name);
  for (int t = 0; t < kTimeExtent / 2; ++t) {
    std::printf("\n%2d", t);
    for (const auto& c : {mesons[15][0], mesons[1][0], baryons[0][0], baryons[2][0]}) {
      const double value = std::abs(c[t].real());
      std::printf("%12.3e%7.3f", value, std::log(value / std::abs(c[t + 1].real())));
    }
  }
  std::printf("\n\nColumns are |C(t)| and the effective mass ln |C(t) / C(t+1)|.\n");
  std::printf("%lld kernels compiled in %.1f s, %lld loaded from the cache.\n",
              static_cast<long long>(statistics().kernelsCompiled), statistics().compileSeconds,
              static_cast<long long>(statistics().cacheHits));
} catch (const Error& error) {
  Ranks::fail(std::string("spectrum: ") + error.what());
}
