#include "runtime/kernels/background.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "runtime/process/cores.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

/// NVRTC takes some hundred megabytes on each.
constexpr int kMostThreads = 16;

class Workshop {
 public:
  using Task = std::packaged_task<std::string()>;

  void add(Urgency urgency, Task task) {
    const std::lock_guard lock(mutex_);
    const bool needed = urgency == Urgency::Needed;
    const int cores = std::min(CPU_COUNT(&allowedCores()), kMostThreads);
    if (threads_ < std::max(1, needed ? cores : cores - 1)) {
      std::thread([this] { work(); }).detach();
      ++threads_;
    }
    (needed ? needed_ : optional_).push_back(std::move(task));
  }

  bool busy() const { return threads_ != 0; }

  void await(bool withOptional) {
    std::unique_lock lock(mutex_);
    if (!withOptional) optional_.clear();
    idle_.wait(lock, [&] { return !busy(); });
  }

 private:
  void work() {
    useAllowedCores();
    std::unique_lock lock(mutex_);
    while (!needed_.empty() || !optional_.empty()) {
      std::deque<Task>& tasks = needed_.empty() ? optional_ : needed_;
      Task task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      task();
      task = {};
      lock.lock();
    }
    --threads_;
    idle_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable idle_;
  std::deque<Task> needed_;
  std::deque<Task> optional_;
  std::atomic<int> threads_ = 0;
};

Workshop& workshop() {
  static auto* const instance = new Workshop;
  return *instance;
}

/// A thread's own objects are destroyed before any static one, such as those of the compilers.
struct WaitAtExit {
  WaitAtExit() = default;
  WaitAtExit(const WaitAtExit&) = delete;
  ~WaitAtExit() { workshop().await(::gettid() != ::getpid()); }
};

thread_local std::optional<Turn> turnOfFork;

/// A child has only the thread that forked, and would wait for ever for any other. So compilations
/// finish first, and OpenMP ends its idle threads, which it starts again when they are needed.
void beforeFork() {
  turnOfFork.emplace(Waiting{});
  workshop().await(true);
  omp_pause_resource_all(omp_pause_soft);
}

void afterFork() { turnOfFork.reset(); }

[[maybe_unused]] const int kForkHandlers = ::pthread_atfork(beforeFork, afterFork, afterFork);

}  // namespace

std::shared_future<std::string> runInBackground(Urgency urgency,
                                                std::function<std::string()> work) {
  thread_local const WaitAtExit waitAtExit;
  Workshop::Task task(std::move(work));
  std::shared_future<std::string> result = task.get_future();
  workshop().add(urgency, std::move(task));
  return result;
}

bool backgroundBusy() { return workshop().busy(); }

void awaitBackground() {
  if (backgroundBusy()) workshop().await(true);
}

}  // namespace latjit::detail
