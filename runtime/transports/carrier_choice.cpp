#include "runtime/transports/carrier_choice.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>

#include "runtime/process/settings.h"
#include "runtime/ranks/watchdog.h"

namespace latjit::detail {
namespace {

/// Libraries send short and long messages in different ways.
constexpr std::array<std::size_t, 2> kTrialMessages{64, (1 << 20) - 64};
constexpr std::size_t kTrialBytes = 1 << 20;

std::vector<char> trialMessageOf(int rank) {
  std::vector<char> message(kTrialBytes);
  for (std::size_t i = 0; i < message.size(); ++i) message[i] = static_cast<char>(i % 251 + rank);
  return message;
}

/// Sends messages round a ring of the ranks. `memory` has room for those out and those in.
void tryOut(Carrier& carrier, Device& device, Communicator& ranks, char* memory) {
  const int ahead = (ranks.rank + 1) % ranks.size;
  const int behind = (ranks.rank + ranks.size - 1) % ranks.size;
  std::vector<Message> sends;
  std::vector<Message> receives;
  for (char* next = memory; const std::size_t bytes : kTrialMessages) {
    sends.push_back({next, bytes, ahead, static_cast<int>(sends.size())});
    receives.push_back({next + kTrialBytes, bytes, behind, sends.back().tag});
    next += bytes;
  }
  std::vector<char> onHost = trialMessageOf(ranks.rank);
  device.copy(memory, onHost.data(), kTrialBytes);
  device.clear(memory + kTrialBytes, kTrialBytes);
  const std::unique_ptr<Exchange> exchange = carrier.prepare(sends, receives);
  device.forkSideQueue();
  exchange->start();
  exchange->wait();
  device.joinSideQueue();
  device.copy(onHost.data(), memory + kTrialBytes, kTrialBytes);
  device.synchronize();
  if (onHost != trialMessageOf(behind)) throw Error("a first message did not arrive");
}

/// An MPI may claim to know the GPU, and then read its addresses as the host's. The host has only
/// reserved those. While this lives it has pages there, so such an MPI fails and does not crash.
class Decoy {
 public:
  Decoy(char* memory, std::size_t bytes) : memory_(memory), bytes_(bytes) {
    laid_ = ::mprotect(memory, bytes, PROT_READ | PROT_WRITE) == 0;
  }
  Decoy(const Decoy&) = delete;
  Decoy& operator=(const Decoy&) = delete;
  ~Decoy() {
    if (laid_) ::mprotect(memory_, bytes_, PROT_NONE);
  }

 private:
  char* memory_;
  std::size_t bytes_;
  bool laid_;
};

void tryDeviceMpi(Carrier& carrier, Device& device, Communicator& ranks, char* memory) {
  together(ranks, [&] {
    if (ranks.takesDevicePointers || forcedTransport() == "mpi") return;
    throw Error("this MPI does not claim to take a GPU's addresses");
  });
  const Decoy decoy(memory, 2 * kTrialBytes);
  tryOut(carrier, device, ranks, memory);
}

struct Candidate {
  const char* name;
  std::unique_ptr<Carrier> (*make)(Device&, Communicator&);
  void (*trial)(Carrier&, Device&, Communicator&, char*);
};

constexpr std::array kCandidates{Candidate{"nccl", makeNcclCarrier, tryOut},
                                 Candidate{"mpi", makeMpiCarrier, tryDeviceMpi},
                                 Candidate{"staging", makeStagingCarrier, tryOut}};

}  // namespace

std::string forcedTransport() {
  return environmentChoice("LATJIT_TRANSPORT", {"ipc", "nccl", "mpi", "staging"});
}

ChosenCarrier chooseCarrier(Device& device, Pool& pool, Communicator& ranks) {
  if (!device.info().gpu)
    return {makeMpiCarrier(device, ranks), "mpi", "a CPU's other messages go by MPI"};
  const std::string forced = forcedTransport() == "ipc" ? "" : forcedTransport();
  char* memory = nullptr;
  together(ranks, [&] {
    memory = pool.setAside(2 * kTrialBytes, [&] { return device.allocate(2 * kTrialBytes); });
  });
  std::string refusals;
  for (const Candidate& candidate : kCandidates) {
    if (!forced.empty() && forced != candidate.name) continue;
    std::unique_ptr<Carrier> carrier;
    const std::string fault = firstComplaint(ranks, [&] {
      onTrial(candidate.name, [&] {
        carrier = candidate.make(device, ranks);
        candidate.trial(*carrier, device, ranks, memory);
      });
    });
    if (fault.empty()) {
      watchTransport([chosen = carrier.get()] { return chosen->failure(); });
      return {std::move(carrier), candidate.name,
              refusals + (forced.empty() ? "its messages arrive" : "LATJIT_TRANSPORT forces it")};
    }
    refusals += fmt::format("not {} ({}); ", candidate.name, fault);
  }
  throw Error(fmt::format("no transport works between the GPUs: {}{}", refusals,
                          forced.empty() ? "check the MPI" : "unset LATJIT_TRANSPORT"));
}

}  // namespace latjit::detail
