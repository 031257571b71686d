// One run of a method for one right-hand side: when it iterates, when its residual is recomputed,
// and when it ends. Residuals are in units of the one that it starts from.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace latjit::detail {

class Cycle {
 public:
  enum class Step : std::uint8_t { Iterate, Update, Stop };
  enum class Outcome : std::uint8_t { Running, Reached, OutOfIterations, BrokeDown, Stalled };

  /// Judges a recursive residual, which is negative after a breakdown.
  Step next(double residual);
  /// Takes the true residual that replaces the recursive one, which may end the cycle.
  /// `gap` is the distance between the two.
  void update(double residual, double gap);
  bool reaches(double residual) const { return residual <= aim; }
  /// Whether the correction is better than none.
  bool useful() const { return outcome != Outcome::Stalled || latest_ < 1; }
  double latest() const { return latest_; }

  double aim = 0;
  int mostIterations = 0;
  double delta = 0;       // 0 for no reliable updates
  bool adapts = false;    // delta then falls, for as long as updates find little to mend
  bool mayStall = false;  // a higher precision is at hand
  int earlierBreakdowns = 0;
  std::function<void(double)> onResidual{};

  int iterations = 0;
  int updates = 0;
  Outcome outcome = Outcome::Running;
  std::vector<std::pair<int, double>> history;  // some recursive residuals, by iteration

 private:
  Step stop(Outcome why);

  double latest_ = 1;
  double largest_ = 1;  // since the last update
  double best_ = 1;
  int bestIteration_ = 0;
  int lostTrack_ = 0;
  double stride_ = 1;  // times delta
};

}  // namespace latjit::detail
