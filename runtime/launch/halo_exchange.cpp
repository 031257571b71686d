#include "runtime/launch/halo_exchange.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

namespace latjit::detail {
namespace {

constexpr int kFaceBlockSize = 128;
constexpr int kFaceChunks = 4;  // faces differ in their work
constexpr std::size_t kMessageAlignment = 128;

bool crosses(const Halo& halo, const Lattice& lattice) {
  return halo.slots != 0 && lattice.split[halo.direction] != 0;
}

Parities sentParities(const Halo& halo, Sites sites) {
  const Parities same = paritiesOf(sites);
  if (same == kBothParities) return same;
  return (halo.fromSameParity ? same : 0) | (halo.fromOtherParity ? same ^ kBothParities : 0);
}

std::uint64_t numberOf(const char* address) { return reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

std::unique_ptr<HaloExchange> HaloExchange::make(Lattice& lattice, Kernel& kernel, Sites sites) {
  if (!kernel.needs.shifts || lattice.split == Extents{}) return nullptr;
  const auto& halos = kernel.haloPlan().halos;
  if (std::ranges::none_of(halos, [&](const Halo& halo) { return crosses(halo, lattice); }))
    return nullptr;
  return std::unique_ptr<HaloExchange>(new HaloExchange(lattice, kernel, sites));
}

HaloExchange::HaloExchange(Lattice& lattice, Kernel& kernel, Sites sites)
    : lattice_(lattice),
      kernel_(kernel),
      neighbours_(Transports::of(lattice).neighboursIn(lattice)),
      order_(lattice.map.order()) {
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
  meetsFirst_ = neighbours_.isDirect(sideOf(0, -1)) && neighbours_.isDirect(sideOf(0, 1)) &&
                carriedBytes(1) != 0;
  if (meetsFirst_) {
    frame_.interiorBegin[0] = 0;
    frame_.interiorEnd[0] = frame_.extents[0].value;
  }
  overlaps_ = overlapPays();
  if (!overlaps_) frame_.interiorEnd = {};
}

void HaloExchange::addFace(int index, Sites sites) {
  const Halo& halo = kernel_.haloPlan().halos[index];
  Target target = lattice_.target();
  target.part = Part::Faces;
  target.phase = halo.phase;
  const int block = target.gpu() ? kWarpSites : 1;
  const int lanes = order_.laneCount() / order_.lanes[halo.direction];
  const int layers = lattice_.layers();
  const auto positions = static_cast<int>(lattice_.localVolume / layers /
                                          lattice_.localExtents[halo.direction] / lanes);
  const Parities parities = sentParities(halo, sites);
  const int places = parities == kBothParities ? positions : (positions + 1) / 2;
  const int groups = (places + block - 1) / block * layers;
  const std::size_t siteBytes = static_cast<std::size_t>(halo.slots) * halo.wordBytes * lanes;
  const std::int64_t chunks =
      std::int64_t{groups} * block * halo.slots / (target.gpu() ? halo.chunkWords : 1);
  if (chunks > std::numeric_limits<int>::max()) {
    throw Error(fmt::format("a shift has a face of {}, which is too large: use more ranks",
                            formatBytes(siteBytes * block * groups)));
  }

  if (halo.phase >= std::ssize(phases_)) phases_.resize(halo.phase + 1);
  Phase& phase = phases_[halo.phase];
  phase.packing = &kernel_.variant(target, lattice_.device());
  phase.faces.push_back({&halo, index, groups, static_cast<int>(chunks / layers), parities,
                         siteBytes * block * groups, 1.0 * places * lanes * layers});
}

std::size_t HaloExchange::Face::bytes(int members) const {
  return (memberBytes * copies(members) + kMessageAlignment - 1) / kMessageAlignment *
         kMessageAlignment;
}

std::size_t HaloExchange::bytes(int members) const {
  std::size_t total = 0;
  for (const Phase& phase : phases_) {
    for (const Face& face : phase.faces) total += face.bytes(members);
  }
  return total;
}

std::size_t HaloExchange::carriedBytes(int members) const {
  std::size_t total = 0;
  for (const Phase& phase : phases_) {
    for (const Face& face : phase.faces) {
      for (const int side : {face.sendingSide(), face.receivingSide()})
        total += neighbours_.isDirect(side) ? 0 : face.bytes(members);
    }
  }
  return total;
}

// Direct messages have arrived when they are packed. A CPU's cores do that themselves; and on a GPU
// that is split in the first direction, every warp has sites of the boundary.
bool HaloExchange::overlapPays() const {
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    if (frame_.interiorBegin[mu] >= frame_.interiorEnd[mu]) return false;
  }
  return carriedBytes(1) != 0 || (lattice_.device().info().gpu && frame_.split[0] == 0 &&
                                  bytes(1) >= kLeastOverlappedBytes);
}

bool HaloExchange::queues() const {
  const Carrier* const carrier = neighbours_.carrier();
  return carrier == nullptr || carrier->queues() || !lattice_.device().info().gpu;
}

void HaloExchange::reserve(int members) {
  if (placements_.contains(members)) return;
  const Inbox* const inbox = neighbours_.inboxFor(bytes(members));
  char* carried = inbox == nullptr || carriedBytes(members) != 0
                      ? Transports::of(lattice_).carriedBuffer(carriedBytes(members))
                      : nullptr;
  // Halos that cross nothing, and turns that nothing takes, are read all the same.
  const std::uint64_t anywhere = numberOf(inbox != nullptr ? inbox->turns() : carried);
  const std::vector<Halo>& halos = kernel_.haloPlan().halos;
  Placement placement{inbox, anywhere, {halos.size(), {0, anywhere, 0, 0, 0, 0, 0, 0}}, {}};

  std::size_t inInbox = 0;
  for (const Phase& phase : phases_) {
    const auto carry = [&](const Face& face, int side, std::vector<Message>& messages) {
      messages.push_back({carried, face.bytes(members), neighbours_.rankOn(side), face.index});
      return std::exchange(carried, carried + face.bytes(members));
    };
    std::vector<Message> sends;
    std::vector<Message> receives;
    const std::size_t start = inInbox;
    int groups = 0;
    for (const Face& face : phase.faces) {
      HaloArgument& halo = placement.halos[face.index];
      const int side = face.sendingSide();
      const bool direct = neighbours_.isDirect(side);
      halo.send = numberOf(direct ? inbox->at(side) + inInbox : carry(face, side, sends));
      halo.layerChunks = face.layerChunks;
      halo.parities = face.parities;
      halo.halved = face.parities == kBothParities ? 0 : 1;
      halo.sendStep = direct ? inbox->turnStep() : 0;
      if (neighbours_.isDirect(face.receivingSide())) {
        halo.receive = numberOf(inbox->own() + inInbox);
        halo.receiveStep = inbox->turnStep();
      }
      groups += face.groups * face.copies(members);
      for (std::size_t later = face.index; later < halos.size(); ++later) {
        if (halos[later].phase == face.halo->phase) placement.halos[later].endGroup = groups;
      }
      inInbox += face.bytes(members);
    }
    for (const Face& face : phase.faces) {
      if (!neighbours_.isDirect(face.receivingSide()))
        placement.halos[face.index].receive = numberOf(carry(face, face.receivingSide(), receives));
    }
    placement.rounds.push_back({groups, inInbox - start,
                                sends.empty() && receives.empty()
                                    ? nullptr
                                    : neighbours_.carrier()->prepare(sends, receives)});
  }
  placements_.emplace(members, std::move(placement));
}

double HaloExchange::run(char* arguments, int members, const std::function<void()>& interior,
                         WorkLog* log) {
  const Placement& placement = placements_.at(members);
  frame_.turns = placement.turns;
  const auto takeInterior = [&](bool takes) {
    frame_.takesInterior = takes ? 1 : 0;
    std::memcpy(arguments + kernel_.arguments.bytes, &frame_, sizeof frame_);
  };
  const auto runInterior = [&] {
    takeInterior(true);
    interior();
    takeInterior(false);
  };
  takeInterior(false);
  std::ranges::copy(std::as_bytes(std::span(placement.halos)),
                    reinterpret_cast<std::byte*>(arguments + kernel_.arguments.halo(0)));
  if (!lattice_.stages.exchange) {
    runInterior();
    return 0;
  }

  PatientDevice& device = lattice_.device();
  const auto issue = [log](auto work) {
    work();
    if (log != nullptr) log->emplace_back(std::move(work));
  };
  const auto fork = [&device] { device.forkSideQueue(); };
  double seconds = 0;
  for (std::size_t k = 0; k < phases_.size(); ++k) {
    const Placement::Round& round = placement.rounds[k];
    Exchange* const carried = round.carried.get();
    const bool last = k + 1 == phases_.size();
    const bool beside = device.info().gpu && (carried != nullptr || (last && overlaps_));
    const LaunchShape shape{round.groups, kFaceBlockSize,
                            workersFor(4.0 * static_cast<double>(round.bytes), device.workers()),
                            kFaceChunks, beside && !meetsFirst_ && !profiling()};
    if (shape.beside) issue(fork);
    seconds += profiled(device, [&] {
      startKernel(*phases_[k].packing, {arguments, arguments + kernel_.argumentBytes(Part::Faces)},
                  shape, log);
    });
    if (beside && !shape.beside) issue(fork);
    // No message may be held back for a compiler while the host goes on to wait for its receiver.
    issue([&device, carried, inbox = placement.inbox, last, aside = beside && !meetsFirst_] {
      device.issueHeldWork();
      if (carried != nullptr) carried->start();
      if (inbox != nullptr) inbox->meet(last, aside);
    });
    if (last) runInterior();
    if (carried != nullptr) issue([carried] { carried->wait(); });
    if (beside) issue([&device] { device.joinSideQueue(); });
  }
  return seconds;
}

void HaloExchange::count(int members) const {
  for (const Phase& phase : phases_) {
    ++counters().haloExchanges;
    for (const Face& face : phase.faces) {
      const int copies = face.copies(members);
      countHalo(kernel_.totals, copies * face.sitesSent, face.halo->slots,
                copies * static_cast<double>(face.memberBytes));
    }
  }
}

}  // namespace latjit::detail
