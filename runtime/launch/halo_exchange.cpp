#include "runtime/launch/halo_exchange.h"

#include <algorithm>
#include <cstring>

namespace latjit::detail {
namespace {

constexpr int kFaceBlockSize = 128;
constexpr std::size_t kMessageAlignment = 64;

bool crosses(const Halo& halo, const Lattice& lattice) {
  return halo.slots != 0 && lattice.split[halo.direction] != 0;
}

Parities sentParities(const Halo& halo, Sites sites) {
  const Parities same = paritiesOf(sites);
  if (same == kBothParities) return same;
  return (halo.fromSameParity ? same : 0) | (halo.fromOtherParity ? same ^ kBothParities : 0);
}

}  // namespace

std::unique_ptr<HaloExchange> HaloExchange::make(Lattice& lattice, Kernel& kernel, Sites sites) {
  if (!kernel.needs.shifts || lattice.split == Extents{}) return nullptr;
  const auto& halos = kernel.haloPlan().halos;
  if (std::ranges::none_of(halos, [&](const Halo& halo) { return crosses(halo, lattice); }))
    return nullptr;
  return std::unique_ptr<HaloExchange>(new HaloExchange(lattice, kernel, sites));
}

HaloExchange::HaloExchange(Lattice& lattice, Kernel& kernel, Sites sites)
    : lattice_(lattice), kernel_(kernel), order_(lattice.map.order()) {
  if (lattice.map.runsHalves(kernel.needs.wideWords)) order_ = order_.half();
  const HaloPlan& plan = kernel.haloPlan();
  frame_.split = lattice.split;
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    const int extent = lattice.localExtents[mu] / order_.lanes[mu];
    frame_.extents[mu] = Divisor(extent);
    frame_.interiorBegin[mu] = frame_.split[mu] * plan.backwardReach[mu];
    frame_.interiorEnd[mu] = extent - frame_.split[mu] * plan.forwardReach[mu];
  }
  for (int index = 0; index < std::ssize(plan.halos); ++index) {
    if (crosses(plan.halos[index], lattice)) addFace(index, sites);
  }
  std::erase_if(phases_, [](const Phase& phase) { return phase.faces.empty(); });
}

void HaloExchange::addFace(int index, Sites sites) {
  const Halo& halo = kernel_.haloPlan().halos[index];
  Target target = lattice_.target();
  target.part = Part::Face;
  target.face = index;
  const int block = target.gpu() ? kWarpSites : 1;
  const int lanes = order_.laneCount() / order_.lanes[halo.direction];
  const int layers = lattice_.layers();
  const auto positions = static_cast<int>(lattice_.localVolume / layers /
                                          lattice_.localExtents[halo.direction] / lanes);
  const Parities parities = sentParities(halo, sites);
  const int places = parities == kBothParities ? positions : (positions + 1) / 2;
  const std::size_t siteBytes = static_cast<std::size_t>(halo.slots) * halo.wordBytes * lanes;

  if (halo.phase >= std::ssize(phases_)) phases_.resize(halo.phase + 1);
  phases_[halo.phase].faces.push_back({&halo, index, &kernel_.variant(target, lattice_.device()),
                                       (positions + block - 1) / block * layers, parities,
                                       (places + block - 1) / block * block * siteBytes * layers,
                                       1.0 * places * lanes * layers});
}

std::size_t HaloExchange::bytesOf(const Face& face, int members) {
  const std::size_t bytes = face.memberBytes * (face.halo->batched ? members : 1);
  return (bytes + kMessageAlignment - 1) / kMessageAlignment * kMessageAlignment;
}

std::size_t HaloExchange::bytes(int members) const {
  std::size_t total = 0;
  for (const Phase& phase : phases_) {
    for (const Face& face : phase.faces) total += 2 * bytesOf(face, members);
  }
  return total;
}

bool HaloExchange::hasInterior() const {
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    if (frame_.interiorBegin[mu] >= frame_.interiorEnd[mu]) return false;
  }
  return true;
}

/// The requests are kept for as long as the messages stay where they are.
void HaloExchange::prepareRequests(Phase& phase, char* send, char* receive, int members) const {
  std::vector<Message> sends;
  std::vector<Message> receives;
  std::size_t offset = 0;
  for (const Face& face : phase.faces) {
    const Halo& halo = *face.halo;
    const std::size_t bytes = bytesOf(face, members);
    sends.push_back(
        {send + offset, bytes, lattice_.neighbour(halo.direction, -halo.sign), face.index});
    receives.push_back(
        {receive + offset, bytes, lattice_.neighbour(halo.direction, halo.sign), face.index});
    offset += bytes;
  }
  if (sends == phase.sends && receives == phase.receives) return;
  phase.requests = lattice_.communicator().prepare(sends, receives);
  phase.sends = std::move(sends);
  phase.receives = std::move(receives);
}

double HaloExchange::run(char* arguments, char* memory, int members,
                         const std::function<void()>& interior) {
  const std::size_t half = bytes(members) / 2;
  std::memcpy(arguments + kernel_.arguments.bytes, &frame_, sizeof frame_);
  // Halos that cross nothing are never read, but their addresses are still worked out.
  std::fill(arguments + kernel_.arguments.halo(0),
            arguments + kernel_.arguments.halo(kernel_.signature.shifts), 0);
  std::vector<std::size_t> starts{0};
  for (const Phase& phase : phases_) {
    starts.push_back(starts.back());
    for (const Face& face : phase.faces) {
      const auto send = reinterpret_cast<std::uintptr_t>(memory + starts.back());
      const auto layerBytes = static_cast<std::int64_t>(face.memberBytes / lattice_.layers());
      const HaloArgument argument{send, send + half, layerBytes, face.parities,
                                  face.parities == kBothParities ? 0 : 1};
      std::memcpy(arguments + kernel_.arguments.halo(face.index), &argument, sizeof argument);
      starts.back() += bytesOf(face, members);
    }
  }
  if (!lattice_.stages.exchange) {
    interior();
    return 0;
  }

  Device& device = lattice_.device();
  const bool gpu = device.info().gpu;
  const bool staged = gpu && !lattice_.communicator().takesDevicePointers;
  char* const wire = staged ? lattice_.staging(2 * half) : memory;
  double seconds = 0;
  for (std::size_t k = 0; k < phases_.size(); ++k) {
    Phase& phase = phases_[k];
    for (const Face& face : phase.faces) {
      const int copies = face.halo->batched ? members : 1;
      const double sent = 1.0 * copies * static_cast<double>(face.memberBytes);
      const LaunchShape shape{face.groups * copies, kFaceBlockSize,
                              workersFor(4 * sent, device.workers())};
      seconds += profiled(device, [&] { face.code->launch(arguments, shape); });
      countHalo(kernel_.totals, copies * face.sitesSent, face.halo->slots, sent);
    }
    const std::size_t start = starts[k];
    const std::size_t length = starts[k + 1] - start;
    const bool last = k + 1 == phases_.size();
    prepareRequests(phase, wire + start, wire + half + start, members);

    ++counters().haloExchanges;
    device.forkSideQueue();
    if (staged) device.copyBeside(wire + start, memory + start, length);
    if (last && gpu) interior();  // it runs by itself, whereas the CPU must start MPI first
    device.waitForSideQueue();
    phase.requests->start();
    if (last && !gpu) interior();
    phase.requests->wait();
    if (staged) device.copyBeside(memory + half + start, wire + half + start, length);
    device.joinSideQueue();
  }
  return seconds;
}

}  // namespace latjit::detail
