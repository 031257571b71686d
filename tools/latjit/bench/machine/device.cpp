// Probes of one device, in the DSL.
#include <latjit/dsl.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "../../model/prediction.h"
#include "../benchmarks.h"
#include "probes.h"
#include "runtime/machine.h"
#include "runtime/probes.h"

namespace latjit::cli {
namespace {

constexpr int kProductsInChain = 12;
/// A probe is too short for its rate to be told from its latency below so many launches' time.
constexpr double kLeastLaunchTimes = 4;
/// A sweep over sizes stops here: larger fields only leave the caches.
constexpr double kLongestProbeSeconds = 2e-3;

Geometry ownLattice(const std::vector<int>& extents) {
  return {extents, defaultBackend(), {.replicated = true}};
}

double probeSites(const Geometry& geometry) { return static_cast<double>(geometry.volume()); }

/// The fastest of a few short batches, after the tuner's first trials; the mean over ranks.
double probeSeconds(const std::function<void()>& call) {
  constexpr int kBatches = 8;
  constexpr double kBatchSeconds = 0.005;
  constexpr int kMostTuningCalls = 100;
  const auto mean = [](double number) { return sumOverRanks(number) / Ranks::count(); };
  const auto batch = [&](int calls) {
    return mean(secondsOf([&] {
             for (int i = 0; i < calls; ++i) call();
           })) /
           calls;
  };
  std::int64_t trials = -1;
  for (int i = 0; i < kMostTuningCalls &&
                  std::exchange(trials, statistics().tuningTrials) != statistics().tuningTrials;
       ++i)
    call();
  const int calls = static_cast<int>(std::ceil(kBatchSeconds / batch(2)));
  double best = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kBatches; ++i) best = std::min(best, batch(calls));
  return best;
}

struct Sample {
  KernelCount kernel;
  double sites;
  double workingSet;
  double seconds;

  double predicted(const MachineFile& machine) const {
    return machine.launchLatency + costOfWork(kernel, sites, workingSet, machine).seconds;
  }
};

Sample sampleOf(const Geometry& geometry, const std::function<void()>& statement) {
  const double seconds = probeSeconds(statement);
  const Workload workload = countWorkload(statement);
  const double sites = probeSites(geometry);
  return {workload.kernels.front(), sites, sites * workload.workingSet, seconds};
}

Sample copyProbe(const Geometry& geometry) {
  LatticeComplexD from(geometry);
  from = 1;
  LatticeComplexD to;
  return sampleOf(geometry, [&] { to = conj(from); });
}

Sample neighbourProbe(const Geometry& geometry) {
  LatticeFermionF from(geometry);
  from = zero;
  LatticeFermionF to;
  const auto pair = [&](int mu) { return shift(from, FORWARD, mu) + shift(from, BACKWARD, mu); };
  return sampleOf(geometry, [&] { to = pair(0) + pair(1) + pair(2) + pair(3); });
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

/// The best rate of `amount` over the sizes of lattice.
double bestRate(Sample (*probe)(const Geometry&), std::size_t siteBytes, double launchLatency,
                double (*amount)(const KernelCount&)) {
  double best = 0;
  for (const std::vector<int>& extents : doublingLattices(4 * siteBytes)) {
    const Sample sample = probe(ownLattice(extents));
    const bool lasts = sample.seconds > kLeastLaunchTimes * launchLatency;
    best = std::max(best, sample.sites * amount(sample.kernel) /
                              (sample.seconds - (lasts ? launchLatency : 0)));
    if (sample.seconds > kLongestProbeSeconds) break;
  }
  return best;
}

void measureLatencies(MachineFile& machine) {
  const Geometry tiny = ownLattice({2, 2, 2, 2});
  machine.launchLatency = copyProbe(tiny).seconds;
  LatticeComplexD field(tiny);
  field = 1;
  machine.sumLatency = probeSeconds([&] { norm2(field); });
}

/// The size and rate with which the model best follows copies of all sizes.
void measureCache(MachineFile& machine) {
  constexpr double kStep = 1.04;
  constexpr double kMostSpeedUp = 32;
  std::vector<Sample> samples;
  for (const std::vector<int>& extents : doublingLattices(sizeof(ComplexD))) {
    if (extents[0] > 8) samples.push_back(copyProbe(ownLattice(extents)));
  }
  MachineFile trial = machine;
  double least = std::numeric_limits<double>::infinity();
  const double largest = samples.empty() ? 0 : samples.back().workingSet;
  for (int size = 0; (trial.cacheBytes = 1e6 * std::pow(kStep, size)) < largest; ++size) {
    for (int rate = 0; std::pow(kStep, rate) < kMostSpeedUp; ++rate) {
      trial.cacheRate = machine.memoryRate * std::pow(kStep, rate);
      double misfit = 0;
      for (const Sample& sample : samples)
        misfit += std::pow(std::log(sample.predicted(trial) / sample.seconds), 2);
      if (misfit >= least) continue;
      least = misfit;
      machine = trial;
    }
  }
}

template <class Matrix, class Fermion>
void measureArithmetic(MachineFile& machine) {
  constexpr detail::Word kWord = detail::typeOf<Matrix>().word;
  constexpr std::size_t kMatrixBytes = detail::typeOf<Matrix>().bytes();
  Arithmetic& arithmetic = machine.arithmetic[kWord == detail::Word::F64 ? 1 : 0];
  const double products = bestRate(productProbe<Matrix>, kMatrixBytes, machine.launchLatency,
                                   [](const KernelCount& kernel) { return kernel.flops; });
  Ranks::barrier();
  const double peak = detail::measurePeakFlops(defaultBackend(), kWord).value_or(0);
  arithmetic.peak = std::max(products, sumOverRanks(peak) / Ranks::count());
  arithmetic.sustained = products / arithmetic.peak;

  const Sample stencil =
      laplacianProbe<Matrix, Fermion>(ownLattice(doublingLattices(6 * kMatrixBytes).back()));
  arithmetic.overlap = 0;
  const double inTurn = stencil.predicted(machine);
  arithmetic.overlap = 1;
  const double atOnce = stencil.predicted(machine);
  arithmetic.overlap = std::clamp((inTurn - stencil.seconds) / (inTurn - atOnce), 0.0, 1.0);
}

}  // namespace

void measureDevice(MachineFile& machine) {
  const detail::DeviceInfo& info = detail::machineOf(defaultBackend()).device->info();
  machine.memoryBytes = static_cast<double>(info.freeBytes);
  machine.memoryRate = measureCopyRate() / Ranks::count();
  for (Arithmetic& arithmetic : machine.arithmetic)
    arithmetic.peak = std::numeric_limits<double>::infinity();
  measureLatencies(machine);
  measureCache(machine);
  machine.reloadRate =
      bestRate(neighbourProbe, sizeof(FermionF), machine.launchLatency,
               [](const KernelCount& kernel) { return kernel.bytes + kernel.reloads; });
  measureArithmetic<LatticeColorMatrixF, LatticeFermionF>(machine);
  measureArithmetic<LatticeColorMatrixD, LatticeFermionD>(machine);
}

}  // namespace latjit::cli
