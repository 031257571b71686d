#include "runtime/transports/peer_block.h"

#include <fmt/format.h>

#include <array>
#include <set>

namespace latjit::detail {
namespace {

/// A peer proves the way by writing its rank, plus one, at its own place ahead of the block.
using Greetings = std::array<std::int64_t, kMostPeers>;
constexpr std::size_t kGreetingBytes = 256;
static_assert(sizeof(Greetings) <= kGreetingBytes);

struct Offer {
  int node = 0;
  std::array<int, kMostPeers> peers{};
  SharedHandle handle{};

  std::ptrdiff_t placeOf(int rank) const { return std::ranges::find(peers, rank) - peers.begin(); }
};

template <class T>
std::vector<T> fromEachRank(Communicator& ranks, const T& mine) {
  std::vector<T> all(ranks.size);
  ranks.gather(&mine, sizeof mine, all.data());
  return all;
}

}  // namespace

PeerBlock::PeerBlock(Device& device, Pool& pool, Communicator& ranks, std::size_t bytes,
                     const std::vector<int>& peers) {
  const std::set<int> distinct(peers.begin(), peers.end());
  bytes += kGreetingBytes;
  Offer mine{ranks.node};
  mine.peers.fill(-1);
  std::ranges::copy(distinct, mine.peers.begin());
  char* start = nullptr;
  together(ranks, [&] {
    start = pool.setAside(bytes, [&] { return device.allocateShared(bytes, mine.handle); });
    device.synchronize();
  });
  own_ = start + kGreetingBytes;
  const std::vector<Offer> offers = fromEachRank(ranks, mine);

  std::map<int, std::string> obstacles;
  const std::int64_t greeting = ranks.rank + 1;
  for (const int peer : distinct) {
    try {
      if (offers[peer].node != mine.node) throw Error("it is on another node");
      char* const theirs = peer == ranks.rank
                               ? start
                               : static_cast<char*>(device.openShared(offers[peer].handle, bytes));
      device.copy(theirs + offers[peer].placeOf(ranks.rank) * sizeof greeting, &greeting,
                  sizeof greeting);
      device.synchronize();
      reached_[peer] = theirs + kGreetingBytes;
    } catch (const Error& error) {
      obstacles[peer] = error.what();
    }
  }
  ranks.barrier();
  Greetings greetings{};
  device.copy(greetings.data(), start, sizeof greetings);
  device.synchronize();
  unsigned heard = 0;
  for (int place = 0; place < std::ssize(distinct); ++place)
    heard |= greetings[place] == mine.peers[place] + 1 ? 1U << place : 0;

  const std::vector<unsigned> allHeard = fromEachRank(ranks, heard);
  const auto arrives = [&](int from, int to) {
    return (allHeard[to] >> offers[to].placeOf(from) & 1) != 0;
  };
  for (int rank = 0; rank < ranks.size; ++rank) {
    ways_ += static_cast<int>(std::ranges::count_if(offers[rank].peers, [&](int peer) {
      return peer >= 0 && arrives(rank, peer) && arrives(peer, rank);
    }));
  }
  for (const int peer : distinct) {
    if (!arrives(ranks.rank, peer)) obstacles.emplace(peer, "a first message did not arrive");
    if (!arrives(ranks.rank, peer) || !arrives(peer, ranks.rank)) reached_.erase(peer);
  }
  obstacle_ = firstComplaint(ranks, [&] {
    if (obstacles.empty()) return;
    const auto& [peer, reason] = *obstacles.begin();
    throw Error(fmt::format("rank {} cannot write to rank {}: {}", ranks.rank, peer, reason));
  });
}

}  // namespace latjit::detail
