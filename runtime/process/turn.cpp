#include "runtime/process/turn.h"

#include <latjit/detail/interruption.h>
#include <latjit/error.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace latjit::detail {
namespace {

// A recursive mutex could not be unlocked in the child of a fork.
std::mutex turnMutex;
thread_local int turnDepth = 0;

int reservations = 0;
std::thread::id reserver;

std::atomic<void (*)()> interruptionCheck = nullptr;

}  // namespace

Turn::Turn() {
  int& depth = turnDepth;
  if (depth == 0) {
    std::unique_lock lock(turnMutex, std::try_to_lock);
    if (!lock || (reservations != 0 && reserver != std::this_thread::get_id())) {
      throw Error(
          "two threads called latjit at once, or one did while another had a fuse block, recording "
          "or tape open: make the calls from one thread at a time. Loops on several threads may "
          "use elem, siteTable and host values");
    }
    lock.release();
  }
  ++depth;
}

Turn::Turn(Waiting /*unused*/) noexcept {
  if (turnDepth++ == 0) turnMutex.lock();
}

Turn::~Turn() {
  if (--turnDepth == 0) turnMutex.unlock();
}

void setInterruptionCheck(void (*check)()) { interruptionCheck = check; }

// The check may wait for another thread, which may be waiting for a turn to free a field.
void checkInterruption() {
  if (const auto check = interruptionCheck.load(); check != nullptr && turnDepth == 0) check();
}

void reserveTurns() {
  const Turn turn;
  if (reservations++ == 0) reserver = std::this_thread::get_id();
}

void releaseTurns() noexcept {
  const Turn turn(Waiting{});
  --reservations;
}

}  // namespace latjit::detail
