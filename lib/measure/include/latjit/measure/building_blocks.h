// Quark bilinears whose two ends are joined by a path of links. Every operator with covariant
// derivatives is a sum of these "building blocks".
#pragma once

#include <latjit/dsl.h>
#include <latjit/measure/momenta.h>

#include <functional>
#include <vector>

namespace latjit {

/// The steps from the quark to the antiquark: mu is forward along mu, and Nd + mu is backward.
using LinkPath = std::vector<int>;

/// There are 22,409 paths of up to so many links.
inline constexpr int kMaxPathLinks = 5;

/// Visits each path of up to `maxLinks` steps that never goes straight back, with `s` carried along
/// it: a forward step is hop_-mu, and a backward one hop_mu. Paths come in lexicographic order,
/// from the empty one. Holds one propagator for each step.
void forEachLinkPath(
    const GaugeField& u, const LatticePropagator& s, int maxLinks,
    const std::function<void(const LinkPath& path, const LatticePropagator& carried)>& visit);

/// tr[B^dagger G(n) F G(sourceGamma)] for n = 0..15, with any F. For a sequential propagator Q, the
/// backward one is B = g5 Q g5. The building blocks are these, of a forward propagator F that has
/// been carried along each path.
class Bilinears {
 public:
  Bilinears(const LatticePropagator& backward, int sourceGamma);

  /// By n.
  std::vector<Correlator> of(const LatticePropagator& forward,
                             const MomentumProjector& projector) const;

 private:
  LatticePropagator closing_;  // G(sourceGamma) B^dagger
};

}  // namespace latjit
