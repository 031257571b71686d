// Building the HISQ links, and going back through them for the force.
#include <latjit/hmc/integrator.h>
#include <latjit/hmc/staggered_action.h>
#include <latjit/tape.h>

#include <algorithm>
#include <cmath>

#include "../benchmarks.h"
#include "../reproducible.h"

namespace latjit::cli {
namespace {

/// A step goes along `direction`, forwards or backwards.
struct Sidestep {
  int direction;
  int sign;
};

/// The path that takes these steps, then the link in direction 0, and then the steps back.
LatticeColorMatrix detour(const GaugeField& u, const std::vector<Sidestep>& steps) {
  LatticeColorMatrix path = u[0];
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const LatticeColorMatrix& side = u[step->direction];
    const LatticeColorMatrix farSide = shift(side, FORWARD, 0);
    if (step->sign == BACKWARD) path = adj(side) * path * farSide;
    path = shift(path, step->sign, step->direction);
    if (step->sign == FORWARD) path = side * path * adj(farSide);
  }
  return path;
}

/// The fat link in direction 0, path by path: all those that begin with `steps`.
LatticeColorMatrix sumOfPaths(const GaugeField& u, double oneLink, double lepage,
                              const std::vector<Sidestep>& steps = {}) {
  const std::array weights{oneLink, 1.0 / 16, 1.0 / 64, 1.0 / 384};
  LatticeColorMatrix total = weights.at(steps.size()) * detour(u, steps);
  if (steps.size() == 1) total += lepage * detour(u, {steps[0], steps[0]});
  for (int direction = 1; direction < Nd; ++direction) {
    if (std::ranges::count(steps, direction, &Sidestep::direction) != 0) continue;
    for (const int sign : {FORWARD, BACKWARD}) {
      std::vector<Sidestep> longer = steps;
      longer.push_back({direction, sign});
      total += sumOfPaths(u, oneLink, lepage, longer);
    }
  }
  return total;
}

/// The error is the largest of: both levels against their paths, W^dagger W against 1, and
/// W^dagger Y against its adjoint.
void benchHisqLinks(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const GaugeField u = reproducibleLinks();
  const Timing timing = timeCall([&] { staggeredHopping(u); });
  report.add(timing);
  report.add("launches", timing.launches);

  const GaugeField y = fat7Links(u);
  const GaugeField w = projectedOntoU3(y);
  const auto apart = [](const LatticeColorMatrix& a, const LatticeColorMatrix& b) {
    return std::sqrt(toDouble(norm2(a - b) / norm2(b)));
  };
  report.add("error",
             std::max({apart(y[0], sumOfPaths(u, 1.0 / 8, 0)), apart(1, adj(w[0]) * w[0]),
                       apart(adj(w[0]) * y[0], adj(y[0]) * w[0]),
                       apart(staggeredHopping(u).oneLink[0], sumOfPaths(w, 1, -1.0 / 8))}));
}

/// The time leaves out the links, which the solver needed already. The error is that against a
/// central difference along the force itself.
void benchHisqForce(const BenchOptions& options, Report& report) {
  constexpr int kPoles = 12;
  constexpr double kStep = 1e-8;
  requireEvenExtents(options);
  const GaugeField u = reproducibleLinks();
  const std::vector<double> residues(kPoles, 1.0 / kPoles);
  std::vector<LatticeColorVector> x(kPoles, LatticeColorVector(even));
  for (LatticeColorVector& solution : x) gaussian(solution);

  GaugeField force(Nd);
  const auto run = [&](bool withForce) {
    Tape tape(u);
    const StaggeredHopping<> d = staggeredHopping(u, {}, {.threshold = 0});
    if (!withForce) return;
    for (int j = 0; j < kPoles; ++j) {
      LatticeColorVector image(odd);
      untaped([&] { image = -2 * residues[j] * d(x[j]); });
      tape.add(localInnerProductReal(image, d(x[j])), odd);
    }
    for (int mu = 0; mu < Nd; ++mu) force[mu] = tape.force(u[mu]);
  };
  const Timing both = timeCall([&] { run(true); });
  const Timing links = timeCall([&] { run(false); });
  report.add({both.seconds - links.seconds, both.flops - links.flops, both.bytes - links.bytes,
              both.launches - links.launches});
  report.add("launches", both.launches - links.launches);
  report.add("with_links_seconds", both.seconds);
  report.add("poles", kPoles);

  const auto moved = [&](double step) {
    GaugeField v(Nd);
    for (int mu = 0; mu < Nd; ++mu) v[mu] = exponential(step * force[mu]) * u[mu];
    return staggeredHopping(v);
  };
  const StaggeredHopping<> ahead = moved(kStep);
  const StaggeredHopping<> behind = moved(-kStep);
  double change = 0;
  for (int j = 0; j < kPoles; ++j) {
    change -= residues[j] * toDouble(sum(localNorm2(ahead(x[j])) - localNorm2(behind(x[j])), odd));
  }
  report.add("error", std::abs(change / (2 * kStep) / (-2 * toDouble(norm2(force))) - 1));
}

const Benchmark kHisqLinksBenchmark(
    "hisq-links", benchHisqLinks, Benchmark::kDoubleOnly,
    "both levels of HISQ smearing, the projection and the Naik links");

const Benchmark kHisqForceBenchmark("hisq-force", benchHisqForce, Benchmark::kDoubleOnly,
                                    "the HISQ force, given the solutions for 12 poles");

}  // namespace
}  // namespace latjit::cli
