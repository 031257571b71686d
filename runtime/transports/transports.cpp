#include "runtime/transports/transports.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/lattice/lattice.h"

namespace latjit::detail {
namespace {

/// Neighbours may still need what this rank has queued.
void finishQueuedMessages(int status, void* device) {
  try {
    if (status == 0) static_cast<Device*>(device)->synchronize();
  } catch (const Error& error) {
    fmt::print(stderr, "latjit: {}\n", error.what());
    std::fflush(nullptr);
    std::_Exit(1);
  }
}

}  // namespace

Neighbourhood::Neighbourhood(Transports& transports, const Sides& sides)
    : transports_(transports), sides_(sides) {
  obstacle_ = transports.objection_;
  if (obstacle_.empty()) {
    const PeerBlock& block = inboxes_
                                 .emplace_back(transports.device_, transports.pool_,
                                               transports.ranks(), sides, messageRoom(0))
                                 .block();
    obstacle_ = block.obstacle();
    if (block.ways() == 0) inboxes_.clear();
  }
  if (obstacle_.empty()) return;
  if (transports.forced_ == "ipc" && inboxes_.empty()) {
    throw Error(
        fmt::format("LATJIT_TRANSPORT is ipc, but {}. Unset it, to let latjit choose", obstacle_));
  }
  carrier_ = transports.carrier().carrier.get();
}

const Inbox* Neighbourhood::inboxFor(std::size_t bytes) {
  if (inboxes_.empty()) return nullptr;
  for (const Inbox& inbox : inboxes_) {
    if (inbox.halfBytes() >= bytes) return &inbox;
  }
  Inbox larger(transports_.device_, transports_.pool_, transports_.ranks(), sides_,
               messageRoom(bytes));
  if (larger.block().ways() == inboxes_[0].block().ways())
    return &inboxes_.emplace_back(std::move(larger));
  throw Error(fmt::format(
      "the ranks of a node could share a little memory, but not {} ({}): set LATJIT_TRANSPORT to "
      "another way",
      formatBytes(2 * larger.halfBytes()), larger.block().obstacle()));
}

Transports::Transports(Device& device, Pool& pool, bool alone)
    : device_(device),
      pool_(pool),
      lone_(alone ? makeLoneCommunicator() : nullptr),
      objection_(objectionToDirectWrites()),
      carried_([this](std::size_t bytes) {
        return pool_.setAside(bytes, [&] { return device_.allocate(bytes); });
      }) {
  if (ranks().size > 1) ::on_exit(finishQueuedMessages, &device);
}

Transports& Transports::of(const Lattice& lattice) {
  static auto* const known = new std::map<std::pair<const Device*, bool>, Transports*>;
  // What was set up before MPI was loaded belongs to no job.
  const bool alone = &lattice.communicator() != &communicator() || communicator().library == "none";
  Transports*& transports = (*known)[{&lattice.device(), alone}];
  if (transports == nullptr) transports = new Transports(lattice.device(), lattice.pool(), alone);
  return *transports;
}

Communicator& Transports::ranks() const { return lone_ ? *lone_ : communicator(); }

std::string Transports::objectionToDirectWrites() const {
  if (!forced_.empty()) return forced_ == "ipc" ? "" : "LATJIT_TRANSPORT forbids it";
  const std::string& identity = device_.info().identity;
  if (identity.empty()) return {};
  std::string all(identity.size() * ranks().size, '\0');
  ranks().gather(identity.data(), identity.size(), all.data());
  return firstComplaint(ranks(), [&] {
    if (device_.info().takesTurns && all.find(identity) != all.rfind(identity))
      throw Error("ranks take turns on one GPU, where a kernel that waits holds the others up");
  });
}

const ChosenCarrier& Transports::carrier() {
  if (!carrier_) carrier_ = chooseCarrier(device_, pool_, ranks());
  return *carrier_;
}

Neighbourhood& Transports::neighboursIn(const Lattice& lattice) {
  Extents grid{};
  Sides sides;
  sides.fill(kAbsent);
  for (int mu = 0; mu < kMaxDimensions; ++mu) {
    if (lattice.split[mu] == 0) continue;
    grid[mu] = lattice.grid[mu];
    for (const int sign : {-1, 1}) sides[sideOf(mu, sign)] = lattice.neighbour(mu, sign);
  }
  return neighbourhoods_.try_emplace(grid, *this, sides).first->second;
}

RankSums& Transports::sums() {
  if (sums_) return *sums_;
  const bool gpu = device_.info().gpu;
  if (gpu && objection_.empty()) sums_ = makeMailedSums(device_, pool_, ranks());
  sumChoice_ = {"ipc", "every GPU can write to every other"};
  if (!sums_ && gpu && carrier().carrier->queues()) {
    sums_ = makeCarriedSums(device_, pool_, *carrier().carrier);
    sumChoice_ = {carrier().name, "it adds on the GPU"};
  } else if (!sums_) {
    sums_ = makeHostSums(device_, ranks());
    sumChoice_ = {"mpi", "the host adds them"};
  }
  return *sums_;
}

bool Transports::agreeOnGraph(bool could) {
  if (!carrier_ || !carrier_->carrier->queues()) return could;
  return leastOnAll(ranks(), could ? 1 : 0) != 0;
}

TransportChoices Transports::choicesFor(const Lattice& lattice) {
  Neighbourhood& neighbours = neighboursIn(lattice);
  sums();
  TransportChoices choices{.direct = {}, .carried = {}, .sums = sumChoice_};
  if (neighbours.inboxFor(0) != nullptr)
    choices.direct = {"ipc", "what a rank writes to its neighbour's memory arrives"};
  if (neighbours.carrier() != nullptr) {
    choices.carried = {carrier().name,
                       fmt::format("not ipc ({}); {}", neighbours.obstacle(), carrier().why)};
  }
  return choices;
}

TransportChoices transportsFor(const Lattice& lattice) {
  return Transports::of(lattice).choicesFor(lattice);
}

}  // namespace latjit::detail
