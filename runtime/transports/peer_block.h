// A block of device memory on each rank, into which its peers on the same node write directly: by
// CUDA IPC on a GPU, and as shared memory on a CPU. It lasts until exit.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/devices/device.h"
#include "runtime/memory/pool.h"
#include "runtime/ranks/communicator.h"

namespace latjit::detail {

inline constexpr int kMostPeers = 16;

class PeerBlock {
 public:
  /// All ranks call this, with the same size, and are their peers' peers. Each tries to reach its
  /// peers with a real message. The memory is zero.
  PeerBlock(Device& device, Pool& pool, Communicator& ranks, std::size_t bytes,
            const std::vector<int>& peers);

  char* own() const { return own_; }
  /// Null unless each of the two can write to the other.
  char* of(int peer) const { return reached_.contains(peer) ? reached_.at(peer) : nullptr; }

  // These are the same on all ranks.
  /// How many ways there are from a rank to one of its peers.
  int ways() const { return ways_; }
  /// Why the first rank that misses a peer does so, or "" if none does.
  const std::string& obstacle() const { return obstacle_; }

 private:
  char* own_ = nullptr;
  std::map<int, char*> reached_;
  int ways_ = 0;
  std::string obstacle_;
};

}  // namespace latjit::detail
