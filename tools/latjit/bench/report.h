// Timing a call, and the named figures that a benchmark reports.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace latjit::cli {

/// For one call. Flops and bytes are the compiler's counts, over all ranks.
struct Timing {
  double seconds;  // in the median batch
  double flops;
  double bytes;
  double launches;
};

/// A call of many iterations tunes the kernels of its loop by itself, and would take hundreds of
/// repeats to tune the others.
enum class Warming : bool { UntilTuned, Once };

struct WarmingLimits {
  /// An operation of many kernels would take minutes to try every variant of each.
  double seconds = 10;
  /// In a row with no trial. The tuner is then waiting for kernels to prove hot.
  int idleCalls = std::numeric_limits<int>::max();
};

/// Repeats a call until the tuner has finished with it or a limit is met. Up to 20 s more may pass
/// while variants compile.
void warmUp(const std::function<void()>& call, const WarmingLimits& limits);

/// The middle one of an odd number of results.
double medianOf(int count, const std::function<double()>& measure);

/// Warms up, then times 9 batches of about 50 ms, back to back; or 3 calls that take over a second.
Timing timeCall(const std::function<void()>& call, Warming warming = Warming::UntilTuned);

/// While it is set, it takes the place of `timeCall`: `latjit model` counts the call's kernels.
inline std::function<Timing(const std::function<void()>&)> standInForTiming;

/// One call on this rank, with the device idle before and after.
double secondsOf(const std::function<void()>& work);

/// Of so many calls back to back. It is the ranks' mean, so that all of them decide alike.
double secondsPerCall(const std::function<void()>& call, int calls);

double sumOverRanks(double number);

class Report {
 public:
  void add(const std::string& name, std::optional<double> number);
  void addText(const std::string& name, const std::string& text) {
    figures_.emplace_back(name, text);
  }
  void addFlag(const std::string& name, bool flag) { figures_.emplace_back(name, flag); }
  /// Adds the timing, and its roof: the time to move its bytes at the copy rate, over the time
  /// taken.
  void add(const Timing& timing);

  std::string json() const;
  std::string table() const;

  double copyRate = 0;  // bytes a second
  std::optional<double> peakFlops;

 private:
  using Figure = std::variant<std::nullptr_t, bool, double, std::string>;

  std::vector<std::pair<std::string, Figure>> figures_;
};

}  // namespace latjit::cli
