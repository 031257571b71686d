// Fat links from nested staples. With S_a[B] the two staples around B in direction a, and a, b, c
// the three directions across the link L,
//
//   A_a = (c5 / c7) L + S_a[L]      B_a = c3 L + c7 (S_b[A_c] + S_c[A_b])      F = c1 L + sum
//   S_a[B_a]
//
// holds all 78 paths in 12 pairs of staples. Lepage's term S_a[S_a[L]] - 2 L needs none of its own,
// since S_a[L] is known from A_a. Where memory is short, a tape keeps neither A nor B, and computes
// them again for one direction at a time.
#include <fmt/format.h>
#include <latjit/fermion/hisq_links.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/staples.h>
#include <latjit/tape.h>

#include <cmath>

namespace latjit {
namespace {

constexpr int kAcross = Nd - 1;

/// Asqtad and the two levels of HISQ differ only in these weights, so they share their kernels.
struct LevelWeights {
  double oneLink;
  double lepage;
  double threeLinks = 1.0 / 16;
  double sevenLinks = 1.0 / 384;
  double fiveToSeven = 6;  // c5 / c7
};

AnyField fatLink(const AnyGaugeField& links, int mu, const LevelWeights& weights) {
  const AnyField& link = links[mu];
  const auto around = [&](int a, const AnyField& middle) {
    const int nu = (mu + 1 + a) % Nd;
    return staples(middle, mu, links[nu], nu);
  };
  AnyGaugeField inner(links.group(), kAcross, link.geometry());
  AnyGaugeField outer = inner.zeros();
  fuse([&] {
    for (int a = 0; a < kAcross; ++a) inner[a] = weights.fiveToSeven * link + around(a, link);
    for (int a = 0; a < kAcross; ++a) {
      const int b = (a + 1) % kAcross;
      const int c = (a + 2) % kAcross;
      outer[a] = weights.sevenLinks * (around(b, inner[c]) + around(c, inner[b])) +
                 (weights.threeLinks - weights.fiveToSeven * weights.lepage) * link +
                 weights.lepage * inner[a];
    }
  });
  return (weights.oneLink - 2 * kAcross * weights.lepage) * link + around(0, outer[0]) +
         around(1, outer[1]) + around(2, outer[2]);
}

AnyGaugeField fatLinks(const AnyGaugeField& links, const LevelWeights& weights) {
  geometryOf(links);
  AnyGaugeField fat = links.zeros();
  for (int mu = 0; mu < Nd; ++mu) checkpointIfLarge([&] { fat[mu] = fatLink(links, mu, weights); });
  return fat;
}

}  // namespace

AnyGaugeField fat7Links(const AnyGaugeField& u) {
  return fatLinks(u, {.oneLink = 1.0 / 8, .lepage = 0});
}

AnyGaugeField hisqFatLinks(const AnyGaugeField& w, double naikEpsilon) {
  if (!std::isfinite(naikEpsilon)) {
    throw Error(fmt::format("the Naik epsilon must be finite, not {}", naikEpsilon));
  }
  return fatLinks(w, {.oneLink = 1 + naikEpsilon / 8, .lepage = -1.0 / 8});
}

AnyGaugeField asqtadFatLinks(const AnyGaugeField& u, double tadpole) {
  if (!(tadpole > 0 && tadpole <= 1))
    throw Error(
        fmt::format("the tadpole factor u0 must be above 0 and at most 1, not {}", tadpole));
  const double square = tadpole * tadpole;
  LevelWeights weights{.oneLink = 5.0 / 8, .lepage = -1 / (16 * square * square)};
  weights.threeLinks /= square;
  weights.sevenLinks /= square * square * square;
  weights.fiveToSeven *= square;
  return fatLinks(u, weights);
}

AnyExpr naikLink(const AnyGaugeField& w, int mu) {
  return w[mu] * shift(w[mu] * shift(w[mu], FORWARD, mu), FORWARD, mu);
}

double naikEpsilonFor(double mass) {
  const double x = mass * mass;
  return x * (-27.0 / 40 + x * (327.0 / 1120 - x * (15607.0 / 268800 + x * 73697.0 / 3942400)));
}

}  // namespace latjit
