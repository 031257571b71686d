// Ends a job that would otherwise hang. Whatever may wait for another rank says so, and a thread
// looks at those waits once a second. It stops this process, with a message, if a rank on this node
// has died, if a transport has failed, or if one wait outlasts LATJIT_TIMEOUT.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

namespace latjit::detail {

class Communicator;

struct Waits {
  std::atomic<int> open = 0;
  std::atomic<std::uint64_t> begun = 0;  // not counting those inside another
};

inline Waits processWaits;

/// A wait, for as long as this lives.
class Watched {
 public:
  explicit Watched(Waits& waits = processWaits) : waits_(waits) {
    if (waits.open++ == 0) ++waits.begun;
  }
  Watched(const Watched&) = delete;
  Watched& operator=(const Watched&) = delete;
  ~Watched() { --waits_.open; }

 private:
  Waits& waits_;
};

/// All ranks of a job of several call this.
void startWatchdog(Communicator& job);

/// `failure` is called from the watchdog's thread, and gives "" while all is well.
void watchTransport(std::function<std::string()> failure);

/// Runs the first use of a transport, which gets less time.
void onTrial(const char* transport, const std::function<void()>& use);

/// Whether the process is one of several, so that what it waits for may depend on its own MPI.
bool watchesRanks();

/// Spins until `done`. Meanwhile it lets MPI finish earlier sends, and others have the core.
void waitUntil(const std::function<bool()>& done);

}  // namespace latjit::detail
