// Mesons and currents, in two-point and three-point functions. All are sums of
// L(a, b) = tr[(g5 S2 g5)^dagger a S1 b], where one of the propagators may have hopped.
#include <latjit/detail/relations.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/spin_matrices.h>
#include <latjit/measure/three_point.h>
#include <latjit/operation.h>

#include "block_sums.h"

namespace latjit {
namespace {

using detail::addLoop;
using detail::BlockSums;

constexpr int kGamma5 = 15;
constexpr int kGammas = 16;

/// F_mu(forward, source) + B_mu(backward, source), which are L with S1 and with S2 hopped.
struct SplitCurrent {
  SpinMatrix forward;
  SpinMatrix backward;
  SpinMatrix source;
};

/// [B(1 + g) - F(1 - g)] / 2, which for g = g_mu is Wilson's conserved current.
SplitCurrent conservedCurrent(const SpinMatrix& g, const SpinMatrix& source) {
  return {-0.5 * (1 - g), 0.5 * (1 + g), source};
}

std::vector<Correlator> splitCurrents(const LinksOfPair& u, const AnyExpr& s1, const AnyExpr& s2,
                                      int mu, const std::vector<SplitCurrent>& currents,
                                      const MomentumProjector& projector) {
  const auto hop = [&](const AnyGaugeField& links, const AnyExpr& s) -> AnyField {
    return links[mu] * shift(s, FORWARD, mu);
  };
  const AnyField hopped1 = hop(u.first, s1);
  const AnyField hopped2 = s1.node().get() == s2.node().get() && !u.second
                               ? hopped1
                               : hop(u.second.value_or(u.first), s2);
  BlockSums sums(static_cast<int>(currents.size()));
  for (int i = 0; i < std::ssize(currents); ++i) {
    addLoop(sums, i, hopped1, s2, currents[i].forward, currents[i].source);
    addLoop(sums, i, s1, hopped2, currents[i].backward, currents[i].source);
  }
  return sums.correlators(projector);
}

std::vector<double> realPartsAtRest(const Correlator& correlator) {
  std::vector<double> values;
  for (const std::complex<double>& value : correlator[0]) values.push_back(value.real());
  return values;
}

}  // namespace

std::vector<Correlator> mesonCorrelators(const AnyExpr& s1, const AnyExpr& s2,
                                         const MomentumProjector& projector) {
  const Operation operation("mesons");
  BlockSums sums(kGammas);
  for (int n = 0; n < kGammas; ++n) addLoop(sums, n, s1, s2, spinMatrix(n), spinMatrix(n));
  return sums.correlators(projector);
}

Correlator mesonCorrelator(const std::vector<MesonTerm>& terms,
                           const MomentumProjector& projector) {
  BlockSums sums(1);
  for (const auto& [s1, s2, sink, source] : terms) addLoop(sums, 0, s1, s2, sink, source);
  return sums.correlators(projector)[0];
}

CurrentCorrelators currentCorrelators(const LinksOfPair& u, const AnyExpr& s1, const AnyExpr& s2,
                                      const MomentumProjector& projector) {
  const int time = projector.params().decayDirection;
  const MomentumProjector atRest({.decayDirection = time, .origin = projector.params().origin},
                                 geometryOfOperands(s1.node()));
  const auto local = [&](const SpinMatrix& sink, const SpinMatrix& source) {
    return realPartsAtRest(mesonCorrelator({{s1, s2, -sink, source}}, atRest));
  };

  constexpr int kSpace = Nd - 1;
  CurrentCorrelators currents;
  currents.vector.resize(3 * kSpace);
  for (int k = 0; k < kSpace; ++k) {
    const int mu = k < time ? k : k + 1;
    const SpinMatrix g = spinMatrix(1 << mu);
    const auto split =
        splitCurrents(u, s1, s2, mu, {{0.5 * g, 0.5 * g, g}, conservedCurrent(g, g)}, atRest);
    currents.vector[k] = realPartsAtRest(split[0]);
    currents.vector[kSpace + k] = realPartsAtRest(split[1]);
    currents.vector[2 * kSpace + k] = local(spinMatrix((1 << mu) ^ (1 << time)), g);
  }
  const SpinMatrix g5 = spinMatrix(kGamma5);
  const SpinMatrix axial = spinMatrix(kGamma5 ^ (1 << time));
  const auto split = splitCurrents(u, s1, s2, time, {{-0.5 * axial, -0.5 * axial, g5}}, atRest);
  currents.axial = {realPartsAtRest(split[0]), local(axial, g5)};
  return currents;
}

ThreePointFunctions threePointFunctions(const LinksOfPair& u, const LatticePropagator& forward,
                                        const LatticePropagator& sequential, int sourceGamma,
                                        const MomentumProjector& projector) {
  const SpinMatrix source = spinMatrix(sourceGamma);
  BlockSums sums(kGammas);
  for (int n = 0; n < kGammas; ++n) addLoop(sums, n, forward, sequential, spinMatrix(n), source);
  ThreePointFunctions result{sums.correlators(projector), std::vector<Correlator>(kGammas)};
  for (int mu = 0; mu < Nd; ++mu) {
    const int vector = 1 << mu;
    const int axial = kGamma5 ^ vector;
    const auto split = splitCurrents(
        u, forward, sequential, mu,
        {conservedCurrent(spinMatrix(vector), source), conservedCurrent(spinMatrix(axial), source)},
        projector);
    result.pointSplit[vector] = split[0];
    result.pointSplit[axial] = split[1];
  }
  return result;
}

}  // namespace latjit
