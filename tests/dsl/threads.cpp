// Other threads are served or refused, and the child of a fork does not wait for its parent's.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "backends.h"
#include "runtime/kernels/background.h"

namespace test {
namespace {

using namespace latjit;

/// Runs `work(i)` for i from 0 to 3, each on a thread of its own.
template <class Work>
void onFourThreads(const Work& work) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) threads.emplace_back(work, i);
}

template <class Work>
bool isServed(const Work& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    CHECK(std::string(error.what()).starts_with("two threads called latjit at once"));
    return false;
  }
}

TEST_CASE("a call from several threads at once is done whole or refused") {
  onEachBackend([] {
    const LatticeReal one = 1;
    LatticeReal count = 0 * one;
    std::atomic<int> additions = 0;
    std::atomic<int> draws = 0;
    onFourThreads([&](int /*thread*/) {
      for (int i = 0; i < 500; ++i) {
        Real x;
        additions += isServed([&] { count += one; });
        draws += isServed([&] { random(x); });
      }
    });
    CHECK(additions > 0);
    CHECK(toDouble(sum(count)) == 512 * additions);
    Seed state;
    RNG::savern(state);
    CHECK(state == Seed(11).advanced(draws));
  });
}

TEST_CASE("an open block refuses other threads' statements, but serves their host loops") {
  onEachBackend([] {
    LatticeReal x;
    std::atomic<int> served = 0;
    fuse([&] {
      x = 1;
      onFourThreads([&](int /*thread*/) { served += isServed([&] { x += 1; }); });
      onFourThreads([&](int i) { x.elem(i).elem().elem().elem() += Layout::lattSize()[i]; });
    });
    CHECK(served == 0);
    std::jthread([&] { x += 1; }).join();
    CHECK(toDouble(sum(x)) == 2 * 512 + 20);
  });
}

TEST_CASE("teams of threads share out a batch, also unevenly") {
  onEachBackend([] {
    const auto u = gaussianOf<LatticeColorMatrix>();
    const auto hops = [&](const auto& x) {
      return u * shift(x, FORWARD, 3) + shift(adj(u) * x, BACKWARD, 3);
    };
    for (const int count : {8, 11, 16}) {
      Batch<LatticeColorVector> x(count), y(count);
      for (int i = 0; i < count; ++i) gaussian(x[i]);
      y = hops(x);
      y += x;
      const multi1d<Double> sums = later::sumEach(localNorm2(y)).get();
      for (int i = 0; i < count; ++i) {
        const LatticeColorVector alone = hops(x[i]) + x[i];
        CHECK(toDouble(norm2(y[i] - alone)) == 0);
        CHECK(toDouble(sums[i]) == toDouble(norm2(alone)));
      }
    }
  });
}

TEST_CASE("the child of a fork has the work that was in the background, and threads of its own") {
  if (std::ranges::count(availableBackends(), Backend::Cpu) == 0) {
    MESSAGE("skipped: there is no compiler for the CPU");
    return;
  }
  const Geometry large({16, 16, 16, 16}, Backend::Cpu);
  LatticeFermion psi(large);
  gaussian(psi);
  const Words words = wordsOf(psi);
  const auto compiled = detail::runInBackground(detail::Urgency::Needed, [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return std::string("done");
  });
  const pid_t child = fork();
  if (child == 0) {
    alarm(600);  // only ends a hang
    psi = -psi;
    _exit(compiled.get() == "done" && wordsOf(psi).back() == -words.back() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(wordsOf(psi) == words);
}

}  // namespace
}  // namespace test
