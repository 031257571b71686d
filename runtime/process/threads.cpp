#include <latjit/detail/threads.h>
#include <linux/futex.h>
#include <omp.h>
#include <pthread.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <thread>
#include <utility>

#include "runtime/process/cores.h"
#include "runtime/process/settings.h"

namespace latjit::detail {
namespace {

constexpr int kMostWorkers = CPU_SETSIZE;
/// How many others a worker looks at for pieces. The caller looks at all.
constexpr int kNeighbours = 7;
/// Data that different threads write lie this far apart, since caches fetch lines in pairs.
constexpr std::size_t kApartBytes = 128;

/// How long a thread looks for what it awaits before it sleeps: some ten times the cost of waking.
std::chrono::microseconds spinTime() {
  const std::string policy = environmentText("OMP_WAIT_POLICY");
  if (::strcasecmp(policy.c_str(), "passive") == 0) return {};
  return std::chrono::microseconds(::strcasecmp(policy.c_str(), "active") == 0 ? 100'000 : 500);
}

/// Where one thread waits for a condition that others bring about.
class Sleeper {
 public:
  /// If `yielding`, it offers its core to other tasks at once and every few microseconds.
  template <class Condition>
  void await(const Condition& holds, std::chrono::microseconds spin, bool yielding) {
    constexpr int kLooks = 256;
    if (!yielding && holds()) return;
    const auto limit = std::chrono::steady_clock::now() + spin;
    do {
      if (yielding) ::sched_yield();
      for (int look = 0; look < kLooks; ++look) {
        if (holds()) return;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");  // `yield` does nothing on a core with one thread
#endif
      }
    } while (std::chrono::steady_clock::now() < limit);
    // Whoever rouses it has made the condition true, but it may have passed: so it returns anyway.
    asleep_ = 1;
    if (!holds()) ::syscall(SYS_futex, &asleep_, FUTEX_WAIT_PRIVATE, 1, nullptr);
    asleep_ = 0;
  }

  /// After the condition has been made true, with sequential consistency.
  void rouse() {
    if (asleep_ != 0 && asleep_.exchange(0) != 0)
      ::syscall(SYS_futex, &asleep_, FUTEX_WAKE_PRIVATE, 1);
  }

 private:
  std::atomic<int> asleep_ = 0;
};

/// The pieces of one share that nobody has begun. Its owner takes the first, and others the last.
/// The word is all that a thread reads before it holds a piece, so one that comes late does no
/// harm.
struct alignas(std::uint64_t) Unclaimed {
  std::uint8_t first;
  std::uint8_t end;
  std::uint16_t workers;
  std::uint32_t call;  // so that a worker takes others' pieces only after its own
};

class Crew {
 public:
  /// One call at a time.
  void run(std::size_t count, int workers, int pieces, const RangeWork& work) {
    for (; hired_ < workers; ++hired_) {
      std::thread([this, self = hired_, cores = coresOfWorker(hired_, hostThreads())] {
        if (cores) ::sched_setaffinity(0, sizeof *cores, &*cores);
        serve(self);
      }).detach();
    }
    call_ = {&work, count, workers, pieces};
    unfinished_.store(workers * pieces, std::memory_order_relaxed);
    const Unclaimed all{0, static_cast<std::uint8_t>(pieces), static_cast<std::uint16_t>(workers),
                        ++calls_};
    for (int i = 0; i < workers; ++i) seats_[i].share.store(all, std::memory_order_release);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (int i = 1; i < workers; ++i) seats_[i].sleeper.rouse();

    for (int i = 0; i < workers && (i == 0 || unfinished_ != 0); ++i) workOn(i, 0, calls_);
    while (unfinished_ != 0) caller_.await([&] { return unfinished_ == 0; }, spin_, false);
    if (failed_) {
      failed_ = false;
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  /// A worker yields between calls, so on a busy core it is rarely stopped while it holds a piece.
  [[noreturn]] void serve(int self) {
    Seat& seat = seats_[self];
    const auto called = [&] {
      const Unclaimed share = seat.share;
      return share.first < share.end;
    };
    for (;;) {
      seat.sleeper.await(called, spin_, true);
      const Unclaimed own = seat.share;
      if (own.first == own.end) continue;
      for (int i = 0; i <= kNeighbours && i < own.workers; ++i)
        workOn((self + i) % own.workers, self, own.call);
    }
  }

  void workOn(int owner, int self, std::uint32_t call) {
    std::atomic<Unclaimed>& share = seats_[owner].share;
    int done = 0;
    for (Unclaimed seen = share; seen.first < seen.end && seen.call == call; seen = share) {
      Unclaimed rest = seen;
      const int piece = owner == self ? rest.first++ : --rest.end;
      if (!share.compare_exchange_strong(seen, rest)) continue;
      runPiece(owner * call_.pieces + piece, self);
      ++done;
    }
    if (done != 0 && unfinished_.fetch_sub(done) == done) caller_.rouse();
  }

  void runPiece(int piece, int self) try {
    const int total = call_.workers * call_.pieces;
    const std::size_t begin = call_.count * piece / total;
    const std::size_t end = call_.count * (piece + 1) / total;
    if (begin < end) (*call_.work)(begin, end, self);
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }

  struct Call {
    const RangeWork* work;
    std::size_t count;
    int workers;
    int pieces;
  };
  struct alignas(kApartBytes) Seat {
    std::atomic<Unclaimed> share{};
    Sleeper sleeper;
  };

  const std::chrono::microseconds spin_ = spinTime();
  int hired_ = 1;
  std::uint32_t calls_ = 0;
  Call call_{};
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  alignas(kApartBytes) std::atomic<int> unfinished_ = 0;
  Sleeper caller_;
  std::array<Seat, kMostWorkers> seats_;
};

/// Never destroyed, since its threads never end. The child of a fork has none of them.
Crew* crew = nullptr;
std::atomic<bool> crewTaken = false;
[[maybe_unused]] const int kCrewForgottenInChild = ::pthread_atfork(nullptr, nullptr, [] {
  crew = nullptr;
  crewTaken = false;
});

}  // namespace

int hostThreads() {
  return std::min({omp_get_max_threads(), omp_get_thread_limit(), kMostWorkers});
}

void shareOut(std::size_t count, int workers, int pieces, const RangeWork& work) {
  if (workers <= 1 || crewTaken.exchange(true)) return work(0, count, 0);
  const struct Release {
    ~Release() { crewTaken = false; }
  } release;
  if (crew == nullptr) crew = new Crew;
  crew->run(count, std::min(workers, kMostWorkers), std::clamp(pieces, 1, UINT8_MAX), work);
}

}  // namespace latjit::detail
