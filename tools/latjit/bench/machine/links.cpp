// Probes of the ways off a device: PCIe, and the transports between ranks or from a rank to itself.
#include <latjit/dsl.h>
#include <latjit/dsl/recording.h>
#include <latjit/dsl/table.h>
#include <latjit/ranks.h>

#include <algorithm>

#include "../benchmarks.h"
#include "probes.h"
#include "runtime/lattice/lattice.h"
#include "runtime/profile/probes.h"
#include "runtime/ranks/communicator.h"
#include "runtime/transports/choices.h"

namespace latjit::cli {
namespace {

constexpr std::size_t kMostPcieBytes = 64 << 20;
constexpr int kWithinNode = 2;
constexpr int kAcrossNodes = 3;
constexpr int kThickness = 4;

/// As in a solver, which replays its statements.
double replayedSeconds(const std::function<void()>& statement) {
  constexpr int kRepeats = 8;
  const Recording recording([&] {
    for (int i = 0; i < kRepeats; ++i) statement();
  });
  return probeSeconds([&] { recording.replay(); }) / kRepeats;
}

/// The ranks of a node lie along one direction, and the nodes along another.
class Torus {
 public:
  Torus(int node, int width)
      : geometry_({width, width, kThickness * node, kThickness * Ranks::count() / node},
                  defaultBackend(),
                  {.grid = {1, 1, node, Ranks::count() / node},
                   .selfExchange = {kWithinNode, kAcrossNodes}}) {}

  detail::TransportChoices transports() const { return transportsFor(*geometry_.lattice()); }

  /// Of both faces of a fermion, in double precision.
  double bytes() const {
    return 2.0 * sizeof(FermionD) * static_cast<double>(geometry_.localVolume()) / kThickness;
  }

  /// From the launch that packs them until they have arrived.
  double exchangeSeconds(int mu) const {
    LatticeFermionD there(geometry_);
    LatticeFermionD back(geometry_);
    there = zero;
    geometry_.lattice()->stages = {.exchange = true, .interior = false, .boundary = false};
    const double seconds = replayedSeconds([&] {
      back = shift(there, FORWARD, mu) + shift(there, BACKWARD, mu);
      there = shift(back, FORWARD, mu) + shift(back, BACKWARD, mu);
    });
    geometry_.lattice()->stages = {};
    return seconds / 2;
  }

  double alteredSites(int mu) const {
    const LatticeInteger here = latticeCoordinate(geometry_, mu);
    const int extent = geometry_.extents()[mu];
    return toDouble(sum(where(shift(here, FORWARD, mu) == (here + 1) % extent, 0.0, 1.0)));
  }

 private:
  Geometry geometry_;
};

double deviceSumSeconds(const Geometry& geometry) {
  LatticeRealD field(geometry);
  field = 1;
  DeviceScalar<RealD> total(1, geometry);
  return replayedSeconds([&] {
    total = onDevice::sum(field);
    field = total / static_cast<double>(geometry.volume());
  });
}

Link measureLink(const MachineFile& machine, const Torus& small, const Torus& large, int mu,
                 bool staged) {
  const auto seconds = [&](const Torus& torus) {
    const double whole = torus.exchangeSeconds(mu);
    const double rest =
        machine.launchLatency + (staged ? machine.stagingSeconds(torus.bytes()) : 0);
    return std::max(whole - rest, whole / 10);
  };
  const double latency = seconds(small);
  const double longer = seconds(large);
  return {latency, large.bytes() / std::max(longer - latency, longer / 2)};
}

void measurePcie(MachineFile& machine) {
  const detail::TransferRates rates =
      detail::measureTransfers(defaultBackend(), std::min(kMostPcieBytes, probeBytes()));
  machine.pcieLatency = sumOverRanks(rates.latency) / Ranks::count();
  machine.toHostRate = sumOverRanks(rates.toHost) / Ranks::count();
  machine.toDeviceRate = sumOverRanks(rates.toDevice) / Ranks::count();
}

/// The ranks of a node, if all nodes have as many and they are numbered one after another; else 1.
int ranksOnNode() {
  detail::Communicator& job = detail::communicator();
  const auto mine = static_cast<int>(
      std::ranges::count(Ranks::gather(std::to_string(job.node)), std::to_string(job.node)));
  const int least = leastOnAll(job, mine);
  return leastOnAll(job, mine == least && job.node == job.rank - job.rank % least ? least : 1);
}

}  // namespace

double measureLinks(MachineFile& machine) {
  const bool gpu = defaultBackend() != Backend::Cpu;
  if (gpu) measurePcie(machine);
  const int ranks = Ranks::count();
  const int node = ranksOnNode();
  const Torus small(node, 2);
  const Torus large(node, gpu ? 96 : 32);
  const detail::TransportChoices transports = small.transports();
  machine.devicesPerNode = node;
  machine.direct = transports.direct.has_value();
  machine.staged = transports.carried && transports.carried->name == "staging";
  machine.hidesMessages = gpu;  // on the CPU, the cores that compute also copy the messages

  machine.node = measureLink(machine, small, large, kWithinNode, machine.staged && !machine.direct);
  machine.network = ranks == node
                        ? machine.node
                        : measureLink(machine, small, large, kAcrossNodes, machine.staged);
  const Geometry alone({2, 2, kThickness, kThickness}, defaultBackend(), {.replicated = true});
  const Geometry mirrored(alone.extents(), defaultBackend(),
                          {.replicated = true, .selfExchange = {kAcrossNodes}});
  machine.rankSumLatency = std::max(0.0, deviceSumSeconds(mirrored) - deviceSumSeconds(alone));
  machine.notes = ranks == node
                      ? fmt::format(
                            "Measured with {} rank(s) on one node, so the network has the node's "
                            "figures. For a cluster, edit network_gbs, network_latency_us and "
                            "devices_per_node.",
                            ranks)
                      : fmt::format("Measured with {} ranks, {} on a node.", ranks, node);
  return large.alteredSites(kWithinNode) + large.alteredSites(kAcrossNodes);
}

}  // namespace latjit::cli
