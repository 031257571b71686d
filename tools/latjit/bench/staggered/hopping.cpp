// The HISQ hopping term and CG, on links that QUDA's benchmark can have too: 9/8 U and U U U, with
// MILC's phases. They are not smeared, but take the same storage and kernel.
#include <latjit/fermion/staggered.h>
#include <latjit/solver/solve.h>

#include <algorithm>
#include <random>

#include "../benchmarks.h"
#include "../reproducible.h"

namespace latjit::cli {
namespace {

StaggeredHopping<> unsmearedHopping() {
  GaugeField u = withBoundary(reproducibleLinks(), StaggeredParams().boundary);
  StaggeredHopping<> d{GaugeField(Nd), GaugeField(Nd), threeLinkWeight({})};
  LatticeInteger signs = Layout::latticeCoordinate(Nd - 1);
  for (int mu = 0; mu < Nd; ++mu) {
    if (mu != Nd - 1) u[mu] *= 1 - 2 * (signs & 1);
    signs += Layout::latticeCoordinate(mu);
    d.oneLink[mu] = 9.0 / 8 * u[mu];
    d.threeLink[mu] = naikLink(u, mu);
  }
  return d;
}

/// D psi at one site, on the host.
ColorVector hoppingAt(const StaggeredHopping<>& d, const LatticeColorVector& psi,
                      const multi1d<int>& site) {
  ColorVector total;
  for (int mu = 0; mu < Nd; ++mu) {
    const auto away = [&](int steps) {
      multi1d<int> other = site;
      other[mu] = (site[mu] + steps + 2 * Layout::lattSize()[mu]) % Layout::lattSize()[mu];
      return other;
    };
    const auto hops = [&](const LatticeColorMatrix& link, int n) -> ColorVector {
      return peekSite(link, site) * peekSite(psi, away(n)) -
             adj(peekSite(link, away(-n))) * peekSite(psi, away(-n));
    };
    total += 0.5 * (hops(d.oneLink[mu], 1) + d.threeLinkWeight * hops(d.threeLink[mu], 3));
  }
  return total;
}

/// The relative error over a sample of the even sites.
double sampledError(const StaggeredHopping<>& d, const LatticeColorVector& psi,
                    const LatticeColorVector& chi) {
  constexpr int kSample = 64;
  std::mt19937 generator(1);
  Double difference;
  Double size;
  for (int i = 0; i < kSample; ++i) {
    multi1d<int> site = Layout::lattSize();
    for (int& x : site) x = static_cast<int>(generator() % x);
    site[0] ^= (site[0] + site[1] + site[2] + site[3]) & 1;
    const ColorVector expected = hoppingAt(d, psi, site);
    difference += norm2(peekSite(chi, site) - expected);
    size += norm2(expected);
  }
  return std::sqrt(toDouble(difference / size));
}

template <class W>
void reportHisqHopping(const BenchOptions& options, Report& report) {
  using Vector = LatticeColorVectorN<Nc, W>;
  const int count = options.rightHandSides;
  const bool sixteenBits = options.precision == "half";
  const StaggeredHopping<> plain = unsmearedHopping();
  const auto d = storedHopping<W>(plain, {options.reconstruct, sixteenBits});
  Batch<Vector> psi(count, odd);
  Batch<Vector> chi(count, even);
  for (int i = 0; i < count; ++i) gaussian(psi[i]);
  LatticeColorVector lastSource;
  lastSource[odd] = psi[count - 1];
  psi.storeAs({.sixteenBits = sixteenBits});
  chi.storeAs({.sixteenBits = sixteenBits});

  const Timing timing = timeCall([&] {
    if (count == 1) {
      chi[0] = d(psi[0]);
    } else {
      chi = d(psi);
    }
  });
  LatticeColorVector lastResult;
  lastResult[even] = chi[count - 1];
  report.add("reconstruct", options.reconstruct);
  report.add("rhs", count);
  report.add(timing);
  report.add("seconds_per_rhs", timing.seconds / count);
  report.add("error", sampledError(plain, lastSource, lastResult));
}

void benchHisq(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  (options.precision == "double" ? reportHisqHopping<double> : reportHisqHopping<float>)(options,
                                                                                         report);
}

/// The first source is QUDA's, whose operator is 4 K.
void benchHisqCg(const BenchOptions& options, Report& report) {
  constexpr double kMass = 0.05;
  constexpr int kWarmingSolves = 3;  // the tuner tries register caps only on kernels that are hot
  requireEvenExtents(options);
  const int count = options.rightHandSides;
  const auto solve = makeBatchSolver(staggeredEvenOperator(unsmearedHopping(), kMass),
                                     {.tolerance = 1e-10,
                                      .precision = precisionOf(options),
                                      .reliableDelta = options.delta,
                                      .linkReals = options.reconstruct == 18 ? 18 : 12});
  Batch<LatticeColorVector> b(count, even);
  Batch<LatticeColorVector> x(count, even);
  b[0] = reproducibleSource<LatticeColorVector>();
  for (int i = 1; i < count; ++i) gaussian(b[i]);

  std::vector<SolveResult> results;
  for (int pass = 0; pass < kWarmingSolves; ++pass) solve(x, b);
  const Timing timing = timeCall([&] { results = solve(x, b); }, Warming::Once);
  int iterations = 0;
  for (const SolveResult& result : results) iterations += result.iterations;
  report.add("reconstruct", options.reconstruct);
  report.add("rhs", count);
  report.add("solve_seconds", timing.seconds);
  report.add({timing.seconds / iterations, timing.flops / iterations, timing.bytes / iterations,
              timing.launches / iterations});
  report.add("iterations", static_cast<double>(iterations) / count);
  report.add("solution_norm2", toDouble(norm2(x[0], even)) / 16);
  report.add("error", std::ranges::max(results, {}, &SolveResult::residual).residual);
}

const Benchmark kHisqBenchmark("hisq", benchHisq, Benchmark::kStaggeredStorage,
                               "the HISQ hopping term onto one parity");

const Benchmark kHisqCgBenchmark("hisq-cg", benchHisqCg, Benchmark::kStaggeredStorage,
                                 "even-odd CG with HISQ quarks, for one vector and iteration");

}  // namespace
}  // namespace latjit::cli
