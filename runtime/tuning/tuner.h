// Chooses a kernel's launch parameters by timing its own first launches.
//
// No parameter changes a result, so each real launch can try another value: nothing is run twice
// and no field is disturbed. Parameters are settled one after another, each over a few interleaved
// rounds. One that needs a recompile waits until the kernel has moved enough bytes to be worth it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cache/tuning_store.h"

namespace latjit::detail {

struct TuningAxis {
  std::string name;
  std::vector<int> values;  // the first is the default
  double hotBytes = 0;      // traffic before it is tried
};

class Tuner {
 public:
  struct Subject {
    std::string kernel;
    std::string formula;
    std::string situation;
    int rounds;
    double margin;  // the gain that a value needs to displace the default
  };

  /// Starts from what `folder` holds. If not `measuring`, it only uses that.
  Tuner(const cache::Folder& folder, Subject subject, std::vector<TuningAxis> axes, bool measuring);

  /// What is settled so far, for launches that are not timed.
  const cache::Parameters& best() const { return record_.best; }
  /// What the next trial should use.
  const cache::Parameters& parameters() const { return current_; }
  bool finished() const { return axis_ == axes_.size(); }
  bool wantsTime() const { return !finished() && traffic_ >= axes_[axis_].hotBytes; }

  /// What the coming trials will use.
  std::vector<cache::Parameters> candidates() const;

  /// After each launch until `finished`. `seconds` counts only if time was wanted, and is infinite
  /// if the parameters could not be used.
  void report(double bytes, double seconds);
  /// Instead, after a launch that was not timed.
  void countTraffic(double bytes) { traffic_ += bytes; }

 private:
  void startAxis();
  void settleAxis();
  void reopenCheapAxes();
  /// Whether the value at this trial has already proved much slower than another.
  bool hopeless(std::size_t trial) const;

  const cache::Folder& folder_;
  Subject subject_;
  std::vector<TuningAxis> cheap_;  // those that need no other binary, if it is measuring
  std::vector<TuningAxis> axes_;   // those still to settle, from `axis_` on
  cache::TuningRecord record_;
  cache::Parameters current_;
  std::size_t axis_ = 0;
  std::size_t trial_ = 0;
  std::vector<double> fastest_;
  double traffic_ = 0;
};

/// The folder in QUDA_RESOURCE_PATH.
const cache::Folder& tuningFolder();

}  // namespace latjit::detail
