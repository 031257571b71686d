#include <fmt/format.h>
#include <latjit/progress.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <iostream>

namespace latjit {
namespace {

constexpr Progress::Clock::duration kShortestSilence = std::chrono::seconds(10);
constexpr Progress::Clock::duration kLongestSilence = std::chrono::minutes(5);

}  // namespace

std::string roughTime(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

Progress::Progress(std::string work, std::int64_t steps)
    : Progress(std::move(work), steps, std::cerr) {}

Progress::Progress(std::string work, std::int64_t steps, std::ostream& out, Clock::time_point start)
    : work_(std::move(work)),
      steps_(steps),
      out_(&out),
      start_(start),
      nextReport_(start + kShortestSilence) {}

void Progress::advance(std::int64_t steps, Clock::time_point now) {
  done_ += steps;
  if (now < nextReport_ || done_ <= 0 || done_ >= steps_ || !Ranks::primary()) return;
  nextReport_ = now + std::clamp((now - start_) / 4, kShortestSilence, kLongestSilence);
  const double seconds = std::chrono::duration<double>(now - start_).count();
  *out_ << fmt::format("latjit: {}: {} of {} after {}; about {} left\n", work_, done_, steps_,
                       roughTime(seconds), roughTime(seconds / done_ * (steps_ - done_)))
        << std::flush;
}

}  // namespace latjit
