// Probes of one device, in the DSL.
#include <latjit/dsl.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "../benchmarks.h"
#include "fit.h"
#include "probes.h"
#include "runtime/machine.h"
#include "runtime/profile/probes.h"

namespace latjit::cli {
namespace {

constexpr int kProductsInChain = 12;
/// Other users change a machine's speed for seconds at a time, so the probes take turns.
constexpr int kProbeRounds = 3;
/// A probe is too short for its rate to be told from its latency below so many launches' time.
constexpr double kLeastLaunchTimes = 10;
/// A sweep over sizes stops here: larger fields only leave the caches.
constexpr double kLongestProbeSeconds = 2e-3;

Geometry ownLattice(const std::vector<int>& extents) {
  return {extents, defaultBackend(), {.replicated = true}};
}

double probeSites(const Geometry& geometry) { return static_cast<double>(geometry.volume()); }

Sample sampleOf(const Geometry& geometry, const std::function<void()>& statement) {
  const double seconds = probeSeconds(statement);
  const Workload workload = countWorkload(statement);
  const double sites = probeSites(geometry);
  return {workload.kernels.front(), sites, sites * workload.workingSet, seconds};
}

Sample copyProbe(const Geometry& geometry) {
  LatticeColorMatrixD from(geometry);
  from = 1;
  LatticeColorMatrixD to;
  return sampleOf(geometry, [&] { to = conj(from); });
}

/// Like most kernels, and unlike a copy, it reads more than it writes. That matters on a CPU, where
/// large writes pass the caches by.
Sample streamProbe(const Geometry& geometry) {
  std::vector<LatticeColorMatrixD> from;
  for (int i = 0; i < 3; ++i) from.emplace_back(geometry) = 1;
  LatticeColorMatrixD to;
  return sampleOf(geometry, [&] { to = from[0] + from[1] + from[2]; });
}

template <bool kSixteenBits>
Sample neighbourProbe(const Geometry& geometry) {
  LatticeFermionF from(geometry);
  LatticeFermionF to(geometry);
  for (LatticeFermionF* field : {&from, &to}) field->storeAs({.sixteenBits = kSixteenBits});
  from = zero;
  const auto pair = [&](int mu) { return shift(from, FORWARD, mu) + shift(from, BACKWARD, mu); };
  return sampleOf(geometry, [&] { to = pair(0) + pair(1) + pair(2) + pair(3); });
}

Sample sumProbe(const Geometry& geometry) {
  LatticeComplexD field(geometry);
  field = 1;
  return sampleOf(geometry, [&] { norm2(field); });
}

template <class Matrix>
Sample productProbe(const Geometry& geometry) {
  Matrix u(geometry);
  u = 1;
  Matrix power;
  Expr<typename Matrix::Site> chain = u;
  for (int i = 0; i < kProductsInChain; ++i) chain = chain * u;
  return sampleOf(geometry, [&] { power = chain; });
}

template <class Matrix, class Fermion>
Sample laplacianProbe(const Geometry& geometry) {
  std::vector<Matrix> u;
  for (int mu = 0; mu < Nd; ++mu) u.emplace_back(geometry) = 1;
  Fermion from(geometry);
  from = zero;
  Fermion to;
  const auto pair = [&](int mu) {
    return u[mu] * shift(from, FORWARD, mu) + shift(adj(u[mu]) * from, BACKWARD, mu);
  };
  return sampleOf(geometry, [&] { to[rb[0]] = pair(0) + pair(1) + pair(2) + pair(3); });
}

/// From 8^4, doubling one extent after another, for as long as a field of such sites may be.
std::vector<std::vector<int>> doublingLattices(std::size_t siteBytes) {
  std::vector<std::vector<int>> lattices{{8, 8, 8, 8}};
  const std::size_t most = probeBytes();
  for (std::size_t bytes = siteBytes << 13; bytes <= most; bytes *= 2) {
    std::vector<int> next = lattices.back();
    *std::min_element(next.rbegin(), next.rend()) *= 2;
    lattices.push_back(next);
  }
  return lattices;
}

using Probe = Sample (*)(const Geometry&);

/// Answers with the median of a probe's runs on a lattice so far.
class Prober {
 public:
  Sample run(Probe probe, const std::vector<int>& extents) {
    std::vector<Sample>& runs = runs_[{probe, extents}];
    runs.push_back(probe(ownLattice(extents)));
    std::ranges::sort(runs, {}, &Sample::seconds);
    return runs[(runs.size() - 1) / 2];
  }

  /// On growing lattices, until a run takes longer than `mostSeconds`.
  std::vector<Sample> sweep(Probe probe, std::size_t siteBytes, double mostSeconds) {
    std::vector<Sample> samples;
    for (const std::vector<int>& extents : doublingLattices(siteBytes)) {
      if (samples.emplace_back(run(probe, extents)).seconds > mostSeconds) break;
    }
    return samples;
  }

 private:
  std::map<std::pair<Probe, std::vector<int>>, std::vector<Sample>> runs_;
};

double bestRate(const std::vector<Sample>& samples, double amountForSite, double launchLatency) {
  double best = 0;
  for (const Sample& sample : samples) {
    const bool lasts = sample.seconds > kLeastLaunchTimes * launchLatency;
    best = std::max(best,
                    sample.sites * amountForSite / (sample.seconds - (lasts ? launchLatency : 0)));
  }
  return best;
}

template <class Matrix>
void measureArithmetic(MachineFile& machine, Prober& prober, double peak) {
  constexpr detail::SiteType kMatrix = detail::typeOf<Matrix>();
  Arithmetic& arithmetic = machine.arithmetic[kMatrix.word == detail::Word::F64 ? 1 : 0];
  const auto chains = prober.sweep(productProbe<Matrix>, 4 * kMatrix.bytes(), kLongestProbeSeconds);
  const double products = bestRate(chains, chains.front().kernel.flops, machine.launchLatency);
  arithmetic.peak = std::max(products, peak);
  arithmetic.sustained = products / arithmetic.peak;
}

std::vector<Sample> streamsAndStencils(Prober& prober) {
  std::vector<Sample> samples;
  const auto add = [&](Probe probe, std::size_t siteBytes) {
    std::ranges::copy(prober.sweep(probe, siteBytes, std::numeric_limits<double>::infinity()),
                      std::back_inserter(samples));
  };
  add(streamProbe, 2 * sizeof(ColorMatrixD));
  add(laplacianProbe<LatticeColorMatrixF, LatticeFermionF>, 6 * sizeof(ColorMatrixF));
  add(laplacianProbe<LatticeColorMatrixD, LatticeFermionD>, 6 * sizeof(ColorMatrixD));
  return samples;
}

double meanPeak(detail::Word word) {
  Ranks::barrier();
  return sumOverRanks(detail::measurePeakFlops(defaultBackend(), word).value_or(0)) /
         Ranks::count();
}

}  // namespace

double probeSeconds(const std::function<void()>& call) {
  constexpr int kBatches = 4;
  constexpr double kBatchSeconds = 0.005;
  secondsOf(call);  // waits for the compiler
  warmUp(call, {.idleCalls = 1});
  const int calls = static_cast<int>(std::ceil(kBatchSeconds / secondsPerCall(call, 2)));
  double best = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kBatches; ++i) best = std::min(best, secondsPerCall(call, calls));
  return best;
}

void measureDevice(MachineFile& machine) {
  const detail::DeviceInfo& info = detail::machineOf(defaultBackend()).device->info();
  machine.memoryBytes = static_cast<double>(info.freeBytes);
  double singlePeak = 0;
  double doublePeak = 0;
  Prober prober;
  const auto neighbours = [&](Probe probe) {
    return prober.sweep(probe, 4 * sizeof(FermionF), kLongestProbeSeconds);
  };
  std::vector<Sample> fromMemory;
  std::vector<Sample> inSixteenBits;
  for (int round = 0; round < kProbeRounds; ++round) {
    machine.launchLatency = prober.run(copyProbe, {2, 2, 2, 2}).seconds;
    machine.sumLatency = prober.run(sumProbe, {2, 2, 2, 2}).seconds;
    const std::vector<Sample> sums = neighbours(neighbourProbe<false>);
    const KernelCount& loads = sums.front().kernel;
    machine.reloadRate = bestRate(sums, loads.bytes + loads.reloads, machine.launchLatency);
    singlePeak = std::max(singlePeak, meanPeak(detail::Word::F32));
    doublePeak = std::max(doublePeak, meanPeak(detail::Word::F64));
    measureArithmetic<LatticeColorMatrixF>(machine, prober, singlePeak);
    measureArithmetic<LatticeColorMatrixD>(machine, prober, doublePeak);
    fromMemory = streamsAndStencils(prober);
    inSixteenBits = neighbours(neighbourProbe<true>);
  }
  fitMemory(machine, fromMemory);
  fitConversions(machine, inSixteenBits.back());
}

}  // namespace latjit::cli
