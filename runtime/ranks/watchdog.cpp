#include "runtime/ranks/watchdog.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <csignal>
#include <fstream>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/process/settings.h"
#include "runtime/ranks/communicator.h"

namespace latjit::detail {
namespace {

constexpr int kDefaultTimeout = 3600;
constexpr int kTrialTimeout = 300;
/// Time for the launcher to end the job in its own way.
constexpr int kSecondsAfterDeath = 5;
constexpr auto kSpinningTime = std::chrono::microseconds(20);

struct Process {
  int rank;
  int node;
  pid_t id;
  ino_t space;  // in which that id holds
};

int timeoutSeconds() {
  const std::string text = environmentText("LATJIT_TIMEOUT");
  if (text.empty()) return kDefaultTimeout;
  int seconds = -1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr == end && seconds >= 0) return seconds;
  throw Error(fmt::format(
      "LATJIT_TIMEOUT is '{}': give the whole seconds that a rank may wait, or 0 for no limit",
      text));
}

bool lives(const Process& process) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process.id)), status);
  const std::size_t name = status.rfind(") ");
  return name != std::string::npos && status.compare(name, 3, ") Z") != 0;
}

class Watchdog {
 public:
  explicit Watchdog(Communicator& job) : job(job), timeout_(timeoutSeconds()) {
    struct stat space{};
    ::stat("/proc/self/ns/pid", &space);
    const Process self{job.rank, job.node, ::getpid(), space.st_ino};
    peers_.resize(job.size);
    job.gather(&self, sizeof self, peers_.data());
    std::erase_if(peers_, [&](const Process& peer) {
      return peer.node != self.node || peer.space != self.space || !lives(peer);
    });
  }

  /// It counts its own rounds, so the time for which a job is suspended does not count.
  [[noreturn]] void run() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::uint64_t wait = 0;
    for (int seconds = 0;;) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      const std::uint64_t last = std::exchange(wait, processWaits.begun);
      seconds = wait == last && processWaits.open != 0 ? seconds + 1 : 0;
      const std::string fault = seconds == 0 || job.finished() ? "" : faultAfter(seconds);
      if (fault.empty()) continue;
      fmt::print(stderr, "latjit: {} (on rank {} of {})\n", fault, job.rank, job.size);
      ::_exit(1);  // only the main thread may call MPI
    }
  }

  Communicator& job;
  const std::thread::id mainThread = std::this_thread::get_id();
  std::atomic<const char*> trial = nullptr;
  std::mutex mutex;
  std::vector<std::function<std::string()>> transports;

 private:
  std::string faultAfter(int seconds) {
    const std::lock_guard lock(mutex);
    for (const auto& failure : transports) {
      if (std::string text = failure(); !text.empty()) return text;
    }
    for (const Process& peer : peers_) {
      if (seconds < kSecondsAfterDeath || lives(peer)) continue;
      return fmt::format(
          "rank {} has died while others wait for it: look for its own message, or in the system's "
          "log for a lack of memory",
          peer.rank);
    }
    if (const char* const transport = trial; transport != nullptr && seconds >= kTrialTimeout) {
      return fmt::format(
          "a first message by {} has not arrived after {} s: mend it, or choose another way with "
          "LATJIT_TRANSPORT",
          transport, seconds);
    }
    if (timeout_ == 0 || seconds < timeout_) return {};
    return fmt::format(
        "other ranks have not answered for {} s: one has stopped, or does not run the same "
        "statements. If it only takes that long, raise LATJIT_TIMEOUT",
        seconds);
  }

  int timeout_;
  std::vector<Process> peers_;
};

Watchdog* watchdog = nullptr;

}  // namespace

void startWatchdog(Communicator& job) {
  watchdog = new Watchdog(job);
  std::thread([] { watchdog->run(); }).detach();
}

bool watchesRanks() { return watchdog != nullptr; }

void watchTransport(std::function<std::string()> failure) {
  if (watchdog == nullptr) return;
  const std::lock_guard lock(watchdog->mutex);
  watchdog->transports.push_back(std::move(failure));
}

void onTrial(const char* transport, const std::function<void()>& use) {
  if (watchdog == nullptr) return use();
  watchdog->trial = transport;
  const std::unique_ptr<Watchdog, void (*)(Watchdog*)> ends(watchdog,
                                                            [](Watchdog* w) { w->trial = {}; });
  use();
}

void waitUntil(const std::function<bool()>& done) {
  if (done()) return;
  const Watched watched;
  const auto patience = std::chrono::steady_clock::now() + kSpinningTime;
  while (!done()) {
    if (std::chrono::steady_clock::now() < patience) continue;
    if (watchdog != nullptr && watchdog->mainThread == std::this_thread::get_id())
      watchdog->job.progress();
    std::this_thread::yield();
  }
}

}  // namespace latjit::detail
