// The CPU's threads. ctest also runs this under OMP_PROC_BIND=true.
#include <doctest/doctest.h>
#include <latjit/detail/threads.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

#include "runtime/kernels/background.h"
#include "runtime/process/cores.h"

namespace {

using namespace latjit::detail;

/// Whether each index was visited once, and no worker's number was too large or used twice at once.
bool coversOnce(std::size_t count, int workers, int pieces) {
  std::vector<int> visits(count);
  std::vector<std::atomic<int>> inside(workers);
  std::atomic<bool> clash = false;
  shareOut(count, workers, pieces, [&](std::size_t begin, std::size_t end, int worker) {
    if (++inside.at(worker) != 1) clash = true;
    for (std::size_t i = begin; i < end; ++i) ++visits[i];
    --inside[worker];
  });
  return !clash && std::ranges::all_of(visits, [](int times) { return times == 1; });
}

/// Calls `use(index, worker)` for as many indices as workers, which are all made to take part.
template <class Use>
void onEveryWorker(int workers, const Use& use) {
  std::latch all(workers);
  shareOut(workers, workers, 1, [&](std::size_t index, std::size_t /*end*/, int worker) {
    use(index, worker);
    all.arrive_and_wait();
  });
}

cpu_set_t coresOf(pid_t thread) {
  cpu_set_t cores{};
  ::sched_getaffinity(thread, sizeof cores, &cores);
  return cores;
}

sem_t stopped;
sem_t released;

TEST_CASE("every piece runs once, however the number of workers changes") {
  int wrong = 0;
  for (int call = 0; call < 4000; ++call)
    wrong += coversOnce(call * 37 % 501, 1 + call * 5 % 11, 1 + call % 4) ? 0 : 1;
  CHECK(wrong == 0);
}

TEST_CASE("a worker that runs keeps its own share") {
  for (int call = 0; call < 10; ++call) {
    std::vector<int> owners(4);
    onEveryWorker(4, [&](std::size_t index, int worker) { owners[index] = worker; });
    CHECK(owners == std::vector{0, 1, 2, 3});
  }
}

TEST_CASE("a call does not wait for a thread that cannot run") {
  pthread_t second{};
  onEveryWorker(2, [&](std::size_t /*index*/, int worker) {
    if (worker == 1) second = ::pthread_self();
  });
  ::sem_init(&stopped, 0, 0);
  ::sem_init(&released, 0, 0);
  std::signal(SIGUSR1, [](int /*signal*/) {
    ::sem_post(&stopped);
    ::sem_wait(&released);
  });
  ::pthread_kill(second, SIGUSR1);
  ::sem_wait(&stopped);
  CHECK(coversOnce(100, 2, 1));
  CHECK(coversOnce(100, 3, 4));
  ::sem_post(&released);
}

TEST_CASE("a failure reaches the caller, and the next call works") {
  const auto fail = [](int i) {
    if (i == 90) throw std::runtime_error("ninety");
  };
  CHECK_THROWS_WITH(forEachInThreads(100, true, fail), "ninety");
  CHECK(coversOnce(100, 3, 2));
}

TEST_CASE("calls may nest, and come from several threads") {
  std::atomic<int> right = 0;
  const auto nest = [&] {
    shareOut(50, 3, 50, [&](std::size_t begin, std::size_t end, int /*worker*/) {
      for (; begin < end; ++begin) right += coversOnce(20, 3, 2) ? 1 : 0;
    });
  };
  std::thread other(nest);
  nest();
  other.join();
  CHECK(right == 100);
}

TEST_CASE("the child of a fork has threads of its own") {
  REQUIRE(coversOnce(100, 3, 2));
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(60);
    onEveryWorker(3, [](std::size_t /*index*/, int /*worker*/) {});
    std::_Exit(coversOnce(100, 3, 2) ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("compilers have all the cores that the parent gave, and workers those that OpenMP says") {
  const cpu_set_t given = coresOf(::getppid());
  const int count = CPU_COUNT(&given);
  cpu_set_t compilers{};
  runInBackground(Urgency::Needed, [&] {
    compilers = coresOf(0);
    return std::string();
  }).wait();
  CHECK(CPU_EQUAL(&compilers, &given));
  REQUIRE(hostThreads() == count);

  std::vector<cpu_set_t> places(count);
  onEveryWorker(count, [&](std::size_t /*index*/, int worker) { places[worker] = coresOf(0); });
  cpu_set_t used{};
  for (cpu_set_t& place : places) {
    CHECK(CPU_COUNT(&place) == (std::getenv("OMP_PROC_BIND") != nullptr ? 1 : count));
    CPU_OR(&used, &used, &place);
  }
  CHECK(CPU_EQUAL(&used, &given));
}

}  // namespace
