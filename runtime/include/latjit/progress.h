// Tells the user how far long work has come, and how long the rest will take:
//
//   Progress progress("Wilson flow", steps);
//   for (...) { ...; progress.advance(); }
//
// The first rank prints to the standard error, after ten seconds at the earliest and then ever more
// rarely, so short work is silent. Nothing here communicates.
#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <string>

namespace latjit {

/// Such as "40 s", "12 min" or "3.5 h".
std::string roughTime(double seconds);

class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  Progress(std::string work, std::int64_t steps);
  Progress(std::string work, std::int64_t steps, std::ostream& out,
           Clock::time_point start = Clock::now());

  /// Call it when more steps have been finished.
  void advance(std::int64_t steps = 1, Clock::time_point now = Clock::now());

 private:
  std::string work_;
  std::int64_t steps_;
  std::int64_t done_ = 0;
  std::ostream* out_;
  Clock::time_point start_;
  Clock::time_point nextReport_;
};

}  // namespace latjit
