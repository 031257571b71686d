// A library that moves messages between buffers of the device, to ranks whose memory cannot be
// written directly.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/devices/device.h"
#include "runtime/ranks/communicator.h"
#include "runtime/transports/growing_block.h"

namespace latjit::detail {

class Carrier {
 public:
  virtual ~Carrier() = default;

  /// On a GPU the exchange keeps its place in the side queue. Messages between two ranks come in
  /// the same order on both.
  virtual std::unique_ptr<Exchange> prepare(const std::vector<Message>& sends,
                                            const std::vector<Message>& receives) = 0;
  /// Whether that is all queued, so that the host never waits and a graph can hold it.
  virtual bool queues() const { return false; }
  /// Only if it queues. On the main queue, gives `maxima` and `sums` their results over all ranks.
  virtual void reduce(std::span<std::uint64_t> /*maxima*/, std::span<std::int64_t> /*sums*/) {}
  /// What has gone wrong with queued work, or "". Any thread may ask.
  virtual std::string failure() const { return {}; }
};

/// MPI on the device's own addresses.
std::unique_ptr<Carrier> makeMpiCarrier(Device& device, Communicator& ranks);
/// MPI on copies in pinned host memory.
std::unique_ptr<Carrier> makeStagingCarrier(Device& device, Communicator& ranks);
/// All ranks call this. It throws on all, with the reason, if NCCL cannot be had on one.
std::unique_ptr<Carrier> makeNcclCarrier(Device& device, Communicator& ranks);

/// Pinned host memory that lasts until exit.
GrowingBlock pinnedBlock(Device& device);

}  // namespace latjit::detail
