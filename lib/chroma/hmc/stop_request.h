// The reasons to end a run early: SIGTERM, SIGUSR1, SIGINT, and a limit on the wall time.
#pragma once

#include <array>
#include <csignal>
#include <string>

#include "stopwatch.h"

namespace latjit::detail::chroma {

/// Catches the signals while it exists. A second SIGINT ends the process at once.
class StopRequest {
 public:
  /// What `poll` throws.
  struct Stop {
    std::string reason;
  };

  /// `wallSeconds` counts from now; 0 is no limit.
  explicit StopRequest(double wallSeconds);
  StopRequest(const StopRequest&) = delete;
  ~StopRequest();

  /// Collective. Throws on all ranks if any has had a signal, or has less time left than this.
  void poll(double neededSeconds) const;

 private:
  double wallSeconds_;
  Stopwatch clock_;
  std::array<struct sigaction, 3> earlier_{};
};

}  // namespace latjit::detail::chroma
