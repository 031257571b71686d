// Whole operations on propagators: the hadron spectrum and a step of Gaussian smearing.
#include <latjit/gauge/start.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/smearing.h>
#include <latjit/measure/spin_matrices.h>

#include <algorithm>
#include <cmath>

#include "../benchmarks.h"

namespace latjit::cli {
namespace {

LatticePropagator noisyPropagator() {
  LatticePropagator s;
  gaussian(s);
  return s;
}

/// The largest difference over the largest value.
double deviation(const Correlator& found, const Correlator& expected) {
  double difference = 0;
  double largest = 0;
  for (std::size_t p = 0; p < expected.size(); ++p) {
    for (std::size_t t = 0; t < expected[p].size(); ++t) {
      difference = std::max(difference, std::abs(found[p][t] - expected[p][t]));
      largest = std::max(largest, std::abs(expected[p][t]));
    }
  }
  return difference / largest;
}

/// Its bytes are those of the two inputs. The error compares a rho and the nucleon with their
/// formulas in whole propagators.
void benchSpectrum(const BenchOptions& /*options*/, Report& report) {
  const MomentumParams momenta{.maxSquared = 3};
  const BaryonParams periodic{.timeBoundary = 1};
  const LatticePropagator l = noisyPropagator();
  const LatticePropagator h = noisyPropagator();
  std::vector<Correlator> mesons;
  std::vector<Correlator> baryons;
  const auto timeWith = [&](const LatticePropagator& second) {
    return timeCall([&] {
      const MomentumProjector projector(momenta);
      mesons = mesonCorrelators(l, second, projector);
      baryons = baryonCorrelators(l, second, projector, periodic);
    });
  };
  const double equalQuarks = timeWith(l).seconds;
  Timing timing = timeWith(h);
  timing.bytes = 2.0 * sizeof(Propagator) * static_cast<double>(l.geometry().volume());
  report.add(timing);
  report.add("equal_quarks_seconds", equalQuarks);

  const MomentumProjector projector(momenta);
  const LatticeComplex rho = trace(adj(Gamma(15) * h * Gamma(15)) * Gamma(1) * l * Gamma(1));
  const SpinMatrix cg5 = chargeConjugation() * Gamma(15);
  const LatticePropagator diquark = quarkContract13(h * cg5, cg5 * l);
  const LatticePropagator third = parityProjector(1) * l;
  const LatticeComplex nucleon = trace(third * traceSpin(diquark)) + trace(third * diquark);
  report.add("error", std::max(deviation(mesons[1], projector.project(rho)),
                               deviation(baryons[9], projector.project(nucleon))));
}

/// The error compares one column with the same step in separate hops of a fermion.
void benchSmearing(const BenchOptions& /*options*/, Report& report) {
  const GaugeField u = startingField(GaugeStart::Disordered);
  const LatticePropagator s = noisyPropagator();
  const QuarkSmearing step{.width = 0.5, .steps = 1};
  report.add(timeCall([&] { smearQuark(u, s, step); }));

  Fermion mixture;
  gaussian(mixture);
  const LatticeFermion column = s * mixture;
  const double hopping = step.width * step.width / 4;
  LatticeFermion expected = column;
  for (int mu = 0; mu < Nd - 1; ++mu) {
    expected += hopping * (u[mu] * shift(column, FORWARD, mu) - column);
    expected += hopping * (shift(adj(u[mu]) * column, BACKWARD, mu) - column);
  }
  const LatticeFermion found = smearQuark(u, s, step) * mixture;
  report.add("error", std::sqrt(toDouble(norm2(found - expected) / norm2(expected))));
}

const Benchmark kSpectrumBenchmark("hadspec", benchSpectrum, Benchmark::kDoubleOnly,
                                   "16 mesons and 17 baryons of two quarks, at 27 momenta");

const Benchmark kSmearingBenchmark("smear", benchSmearing, Benchmark::kDoubleOnly,
                                   "a step of Gaussian smearing on a propagator");

}  // namespace
}  // namespace latjit::cli
