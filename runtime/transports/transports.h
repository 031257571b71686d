// How one device's messages reach the other ranks. A neighbour on the node is written to directly
// if that works, and all others are reached through one carrier. Each way is tried with a real
// message when it is first needed, and all ranks agree on the outcome: so all must make the same
// calls here, in the same order. What is set up lasts until exit.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "runtime/transports/carrier_choice.h"
#include "runtime/transports/choices.h"
#include "runtime/transports/growing_block.h"
#include "runtime/transports/inbox.h"
#include "runtime/transports/rank_sums.h"

namespace latjit::detail {

class Lattice;
class Transports;

/// The neighbours of a rank in one grid.
class Neighbourhood {
 public:
  Neighbourhood(Transports& transports, const Sides& sides);

  int rankOn(int side) const { return sides_[side]; }
  bool isDirect(int side) const { return !inboxes_.empty() && inboxes_[0].at(side) != nullptr; }
  /// The first with room for so many bytes, or null if no rank has a direct neighbour.
  const Inbox* inboxFor(std::size_t bytes);
  /// Null if every rank's neighbours are all direct.
  Carrier* carrier() const { return carrier_; }
  /// Why they are not.
  const std::string& obstacle() const { return obstacle_; }

 private:
  Transports& transports_;
  Sides sides_;
  std::deque<Inbox> inboxes_;
  Carrier* carrier_ = nullptr;
  std::string obstacle_;
};

class Transports {
 public:
  /// Among the ranks that share the lattice.
  static Transports& of(const Lattice& lattice);

  Neighbourhood& neighboursIn(const Lattice& lattice);
  /// Device memory for the carried messages of one exchange. Only this rank need call it.
  char* carriedBuffer(std::size_t bytes) { return carried_.withRoomFor(bytes); }
  RankSums& sums();

  /// Whether a graph may be made, or replayed, given whether this rank could. NCCL needs all ranks
  /// to do so together.
  bool agreeOnGraph(bool could);

  /// What serves this lattice.
  TransportChoices choicesFor(const Lattice& lattice);

 private:
  friend class Neighbourhood;

  Transports(Device& device, Pool& pool, bool alone);
  Communicator& ranks() const;
  const ChosenCarrier& carrier();
  /// Or "" if they may be tried.
  std::string objectionToDirectWrites() const;

  Device& device_;
  Pool& pool_;
  std::unique_ptr<Communicator> lone_;
  std::string forced_ = forcedTransport();
  std::string objection_;
  GrowingBlock carried_;
  std::optional<ChosenCarrier> carrier_;
  std::map<Extents, Neighbourhood> neighbourhoods_;  // by grid, with 0 where it is not split
  std::unique_ptr<RankSums> sums_;
  TransportChoice sumChoice_;
};

}  // namespace latjit::detail
