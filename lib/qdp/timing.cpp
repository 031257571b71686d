#include <fmt/format.h>
#include <latjit/backend.h>
#include <latjit/qdp/streams.h>
#include <latjit/qdp/timing.h>
#include <latjit/ranks.h>

#include <chrono>

namespace QDP {
namespace {

double secondsWhenIdle() {
  latjit::synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void StopWatch::start() {
  started_ = secondsWhenIdle();
  running_ = true;
}

void StopWatch::stop() {
  if (running_) seconds_ += secondsWhenIdle() - started_;
  running_ = false;
}

void FlopCounter::addSiteFlops(unsigned long long flops, const latjit::Subset& sites) {
  flops_ += flops * sites.numSiteTable();
}

void FlopCounter::report(const std::string& name,
                         const latjit::detail::HostReal<double>& seconds) const {
  const double megaflops = 1e-6 * static_cast<double>(flops_) / toDouble(seconds);
  QDPIO::cout << fmt::format("QDP:FlopCount:{}: {:g} Mflops on each rank, {:g} Gflops in all", name,
                             megaflops, 1e-3 * megaflops * latjit::Ranks::count())
              << '\n'
              << std::flush;
}

}  // namespace QDP
