#include <fmt/format.h>
#include <latjit/measure/building_blocks.h>
#include <latjit/measure/smearing.h>
#include <latjit/measure/spin_matrices.h>
#include <latjit/operation.h>
#include <latjit/progress.h>

namespace latjit {

void forEachLinkPath(const GaugeField& u, const LatticePropagator& s, int maxLinks,
                     const std::function<void(const LinkPath&, const LatticePropagator&)>& visit) {
  if (maxLinks < 0 || maxLinks > kMaxPathLinks)
    throw Error(fmt::format("a path has from 0 to {} links, not {}", kMaxPathLinks, maxLinks));
  constexpr int kSteps = 2 * Nd;
  int paths = 1;
  for (int links = 1, added = kSteps; links <= maxLinks; ++links, added *= kSteps - 1)
    paths += added;
  Progress progress("link paths", paths);
  LinkPath path;
  const std::function<void(const LatticePropagator&)> walk = [&](const LatticePropagator& carried) {
    visit(path, carried);
    progress.advance();
    if (std::ssize(path) == maxLinks) return;
    for (int step = 0; step < kSteps; ++step) {
      if (!path.empty() && path.back() == (step + Nd) % kSteps) continue;
      path.push_back(step);
      walk(displaceQuark(u, carried, {.length = step < Nd ? -1 : 1, .direction = step % Nd}));
      path.pop_back();
    }
  };
  walk(s);
}

Bilinears::Bilinears(const LatticePropagator& backward, int sourceGamma)
    : closing_(backward.geometry()) {
  closing_ = Gamma(sourceGamma) * adj(backward);
}

std::vector<Correlator> Bilinears::of(const LatticePropagator& forward,
                                      const MomentumProjector& projector) const {
  const Operation operation("bilinears");
  // One pass over the propagators serves all sixteen.
  LatticeSpinMatrix open(forward.geometry());
  open = traceColor(forward * closing_);
  LatticeComplex density(forward.geometry());
  std::vector<Correlator> correlators;
  for (int n = 0; n < Ns * Ns; ++n) {
    density = trace(spinMatrix(n) * open);
    correlators.push_back(projector.project(density));
  }
  return correlators;
}

}  // namespace latjit
