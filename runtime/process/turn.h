// The runtime serves one thread at a time. Every entry to it takes a turn, so that a second thread
// is refused before it changes anything. Turns nest.
#pragma once

namespace latjit::detail {

/// For work that cannot be refused, such as freeing a field, and for what the threads of a host
/// loop may ask together.
struct Waiting {};

class Turn {
 public:
  /// Throws if another thread has a turn or a reservation.
  Turn();
  explicit Turn(Waiting /*unused*/) noexcept;
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();
};

/// Keeps other threads' statements out of an open block or tape, which would take them for its own.
/// Turns that wait are still given. Reservations nest too.
void reserveTurns();
void releaseTurns() noexcept;

struct Reservation {
  Reservation() { reserveTurns(); }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { releaseTurns(); }
};

}  // namespace latjit::detail
