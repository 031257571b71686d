// Probes of the ways off a device: PCIe, and messages between ranks or from a rank to itself.
#include <latjit/ranks.h>

#include <algorithm>
#include <array>

#include "../benchmarks.h"
#include "probes.h"
#include "runtime/lattice/lattice.h"
#include "runtime/profile/probes.h"
#include "runtime/ranks/communicator.h"

namespace latjit::cli {
namespace {

constexpr std::size_t kSmallMessage = 64;
constexpr std::size_t kLargeMessage = 2 << 20;
constexpr std::size_t kMostPcieBytes = 64 << 20;
constexpr int kExchangeTries = 50;

/// Two messages, to and from the ranks that are `distance` away on a ring of `size`.
class Ring {
 public:
  Ring(int size, int distance) {
    const int first = Ranks::self() - Ranks::self() % size;
    for (const int side : {0, 1})
      peers_[side] = first + (Ranks::self() + (side == 0 ? distance : size - distance)) % size;
  }

  Link measure() {
    const double latency = seconds(kSmallMessage);
    const double large = seconds(kLargeMessage);
    return {latency, 2 * kLargeMessage / (large > 2 * latency ? large - latency : large)};
  }

  double alteredBytes = 0;

 private:
  /// Each try sends what the device has just written, as a kernel's exchange does.
  double seconds(std::size_t bytes) {
    const Geometry geometry({2, 2, 2, 2}, defaultBackend(), {.replicated = true});
    detail::Device& device = geometry.lattice()->device();
    char* const send = geometry.lattice()->staging(4 * bytes);
    char* const receive = send + 2 * bytes;
    std::fill_n(send, 2 * bytes, 'x');
    const std::shared_ptr<void> faces(device.allocate(2 * bytes), [&](void* memory) {
      if (memory != nullptr) device.release(memory, 2 * bytes);
    });
    if (!faces) throw Error("timing messages needs 4 MiB of free memory on the device");
    device.copy(faces.get(), send, 2 * bytes);
    const auto exchange = detail::communicator().prepare(
        {{send, bytes, peers_[0], 0}, {send + bytes, bytes, peers_[1], 1}},
        {{receive, bytes, peers_[1], 0}, {receive + bytes, bytes, peers_[0], 1}});
    std::vector<double> times(kExchangeTries);
    for (double& time : times) {
      device.copy(send, faces.get(), 2 * bytes);
      device.synchronize();
      Ranks::barrier();
      time = sumOverRanks(secondsOf([&] {
               exchange->start();
               exchange->wait();
             })) /
             Ranks::count();
      device.copy(faces.get(), receive, 2 * bytes);
    }
    device.synchronize();
    alteredBytes += static_cast<double>(2 * bytes - std::count(receive, receive + 2 * bytes, 'x'));
    return std::ranges::min(times);
  }

  std::array<int, 2> peers_{};
};

void measurePcie(MachineFile& machine) {
  const detail::TransferRates rates =
      detail::measureTransfers(defaultBackend(), std::min(kMostPcieBytes, probeBytes()));
  machine.pcieLatency = sumOverRanks(rates.latency) / Ranks::count();
  machine.toHostRate = sumOverRanks(rates.toHost) / Ranks::count();
  machine.toDeviceRate = sumOverRanks(rates.toDevice) / Ranks::count();
}

}  // namespace

double measureLinks(MachineFile& machine) {
  detail::preferMpi();
  const bool gpu = defaultBackend() != Backend::Cpu;
  machine.staged = gpu && !detail::communicator().takesDevicePointers;
  machine.hidesMessages = gpu;  // on the CPU, the cores that compute also copy the messages
  if (gpu) measurePcie(machine);

  const int ranks = Ranks::count();
  int node = detail::leastOnAll(detail::communicator(),
                                static_cast<int>(detail::nodePeers().memoryNodes.size()));
  machine.devicesPerNode = node = std::max(node, 1);
  Ring near(ranks % node == 0 ? node : ranks, 1);
  machine.network = machine.node = near.measure();
  if (ranks == node) {
    machine.notes = fmt::format(
        "Measured with {} rank(s) on one node, so the network has the node's figures. For a "
        "cluster, edit network_gbs, network_latency_us and devices_per_node.",
        ranks);
    return sumOverRanks(near.alteredBytes);
  }
  Ring far(ranks, node);
  machine.network = far.measure();
  machine.notes = fmt::format("Measured with {} ranks, {} on a node.", ranks, node);
  return sumOverRanks(near.alteredBytes + far.alteredBytes);
}

}  // namespace latjit::cli
