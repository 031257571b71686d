// Where the neighbours on a node leave their messages. Their face kernels write straight into it,
// and then all *meet*: each tells the others that it has written, and waits until they have.
//
// Exchanges take its two halves in turn. A rank that has met a neighbour in one exchange knows that
// the neighbour has finished reading the last, whose half it will write next. The device keeps the
// turn and the count of meetings itself, so the same launches serve again and again, as in a graph.
#pragma once

#include <array>

#include "codegen/lowering/arguments.h"
#include "runtime/transports/peer_block.h"

namespace latjit::detail {

/// For each direction the rank behind and the rank ahead, or kAbsent if it is not split.
using Sides = std::array<int, 2 * std::size_t{kMaxDimensions}>;

constexpr int sideOf(int direction, int sign) { return 2 * direction + (sign > 0 ? 1 : 0); }

class Inbox {
 public:
  /// All ranks call this, with the same size.
  Inbox(Device& device, Pool& pool, Communicator& ranks, const Sides& sides, std::size_t halfBytes);

  const PeerBlock& block() const { return block_; }
  std::size_t halfBytes() const { return halfBytes_; }
  /// The first half, here and at a neighbour. The latter is null if that cannot be reached.
  char* own() const;
  char* at(int side) const;
  /// What a turn is multiplied by, to give the offset of its half.
  int turnStep() const { return static_cast<int>(halfBytes_ / MessageTurns::kSecondTurn); }
  const char* turns() const { return block_.own(); }

  /// The last meeting of an exchange ends its turn.
  void meet(bool last, bool beside) const;

 private:
  Device& device_;
  Sides sides_;
  std::size_t halfBytes_;
  PeerBlock block_;
};

/// The GPU's kernel for a meeting, as PTX.
std::string meetingKernel();

}  // namespace latjit::detail
