// Which transports serve a lattice, and why.
#pragma once

#include <optional>
#include <string>

namespace latjit::detail {

class Lattice;

/// Below this, writing the messages to its neighbours costs a GPU less than a launch to hide them.
inline constexpr std::size_t kLeastOverlappedBytes = 2 << 20;

struct TransportChoice {
  std::string name;  // as in LATJIT_TRANSPORT
  std::string why;
};

struct TransportChoices {
  std::optional<TransportChoice> direct;   // if any rank writes to a neighbour's memory
  std::optional<TransportChoice> carried;  // if any rank has a neighbour to whose it cannot
  TransportChoice sums;
};

/// All ranks that share the lattice call this. It tries the transports, if that has not been done.
TransportChoices transportsFor(const Lattice& lattice);

}  // namespace latjit::detail
