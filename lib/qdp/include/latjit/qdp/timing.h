// Timing and counting by hand.
#pragma once

#include <latjit/dsl/scalar.h>
#include <latjit/dsl/subset.h>

#include <string>

namespace QDP {

/// Adds up finished intervals. Starting and stopping wait for the kernels that are under way.
class StopWatch {
 public:
  void reset() { *this = {}; }
  void start();
  void stop();
  double getTimeInSeconds() const { return seconds_; }
  double getTimeInMicroseconds() const { return 1e6 * seconds_; }

 private:
  double seconds_ = 0;
  double started_ = 0;
  bool running_ = false;
};

/// Counts this rank's operations.
class FlopCounter {
 public:
  void reset() { flops_ = 0; }
  void addFlops(unsigned long long flops) { flops_ += flops; }
  void addSiteFlops(unsigned long long flops, const latjit::Subset& sites = latjit::all);
  unsigned long long getFlops() const { return flops_; }
  /// Prints the rate of this rank, and that times the number of ranks.
  void report(const std::string& name, const latjit::detail::HostReal<double>& seconds) const;

 private:
  unsigned long long flops_ = 0;
};

}  // namespace QDP
