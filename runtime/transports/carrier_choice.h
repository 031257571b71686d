// Finds the best carrier that works on all ranks, by sending real messages with each.
#pragma once

#include <string>

#include "runtime/memory/pool.h"
#include "runtime/transports/carrier.h"

namespace latjit::detail {

struct ChosenCarrier {
  std::unique_ptr<Carrier> carrier;
  std::string name;
  std::string why;
};

/// LATJIT_TRANSPORT: "ipc", "nccl", "mpi", "staging" or "".
std::string forcedTransport();

/// All ranks call this, and get the same. It throws if the one that is forced does not work.
ChosenCarrier chooseCarrier(Device& device, Pool& pool, Communicator& ranks);

}  // namespace latjit::detail
