// Mesons and currents. All are sums of L(a, b) = tr[(g5 S2 g5)^dagger G(a) S1 G(b)], where one of
// the propagators may have hopped, so one kernel serves them all.
#include <latjit/measure/hadrons.h>

#include <bit>
#include <initializer_list>

namespace latjit {
namespace {

constexpr int kGamma5 = 15;

/// G(m) G(n) = productSign(m, n) G(m ^ n)
int productSign(unsigned m, unsigned n) {
  int exchanges = 0;
  for (int distance = 1; distance < Nd; ++distance) exchanges += std::popcount((m >> distance) & n);
  return exchanges % 2 == 0 ? 1 : -1;
}

/// weight L(a, b)
struct Loop {
  double weight;
  const LatticePropagator& s1;
  const LatticePropagator& s2;
  int a;
  int b;
};

LatticeComplex sumOf(std::initializer_list<Loop> loops) {
  LatticeComplex total;
  for (const auto& [weight, s1, s2, a, b] : loops) {
    const int sign = productSign(kGamma5, a) * productSign(b, kGamma5);
    total += sign * weight * localInnerProduct(s2, Gamma(kGamma5 ^ a) * s1 * Gamma(b ^ kGamma5));
  }
  return total;
}

}  // namespace

std::vector<Correlator> mesonCorrelators(const LatticePropagator& s1, const LatticePropagator& s2,
                                         const MomentumProjector& projector) {
  std::vector<Correlator> mesons(Ns * Ns);
  for (int n = 0; n < Ns * Ns; ++n) mesons[n] = projector.project(sumOf({{1, s1, s2, n, n}}));
  return mesons;
}

CurrentCorrelators currentCorrelators(const GaugeField& u, const LatticePropagator& s1,
                                      const LatticePropagator& s2,
                                      const MomentumProjector& projector) {
  const int time = projector.params().decayDirection;
  const MomentumProjector atRest({.decayDirection = time, .origin = projector.params().origin},
                                 s1.geometry());
  const auto measure = [&](std::initializer_list<Loop> loops) {
    const Correlator correlator = atRest.project(sumOf(loops));
    std::vector<double> values;
    for (const std::complex<double>& value : correlator[0]) values.push_back(value.real());
    return values;
  };

  constexpr int kSpace = Nd - 1;
  CurrentCorrelators currents;
  currents.vector.resize(3 * kSpace);
  for (int mu = 0; mu < Nd; ++mu) {
    const auto hop = [&](const LatticePropagator& s) -> LatticePropagator {
      return u[mu] * shift(s, FORWARD, mu);
    };
    const LatticePropagator hopped1 = hop(s1);
    const LatticePropagator hopped2 = &s1 == &s2 ? hopped1 : hop(s2);
    const auto forward = [&](double w, int a, int b) { return Loop{w, hopped1, s2, a, b}; };
    const auto backward = [&](double w, int a, int b) { return Loop{w, s1, hopped2, a, b}; };
    const int g = 1 << mu;
    if (mu == time) {
      const int axial = kGamma5 ^ g;
      currents.axial = {measure({forward(-0.5, axial, kGamma5), backward(-0.5, axial, kGamma5)}),
                        measure({{-1, s1, s2, axial, kGamma5}})};
      continue;
    }
    const int k = mu < time ? mu : mu - 1;
    currents.vector[k] = measure({forward(0.5, g, g), backward(0.5, g, g)});
    currents.vector[kSpace + k] = measure(
        {forward(0.5, g, g), backward(0.5, g, g), forward(-0.5, 0, g), backward(0.5, 0, g)});
    currents.vector[2 * kSpace + k] = measure({{-1, s1, s2, g ^ (1 << time), g}});
  }
  return currents;
}

}  // namespace latjit
