// One cycle for each active member: e = M^-1 source, approximately. The method runs in the inner
// precision, on a residual that is scaled to about 1, and reliable updates (G. L. G. Sleijpen and
// H. A. van der Vorst, Computing 56 (1996) 141) tie it to the outer one.
//
// An update subtracts the image of the latest part of e from the outer residual, and never forms
// source - M e. So that residual has no rounding floor, and its errors are small wherever e is.
#pragma once

#include <latjit/dsl/recording.h>

#include "cycle.h"
#include "workspace.h"

namespace latjit::detail {

/// Repeats statements: from a recording, if they are `replayable`.
class Repeater {
 public:
  Repeater(std::function<void()> body, bool replayable)
      : body_(std::move(body)), replayable_(replayable && !rehearsing()) {}

  void run() {
    if (!replayable_) return fuse(body_);
    if (!recording_) recording_.emplace(body_);
    recording_->replay();
  }
  /// After the active members have changed.
  void forget() { recording_.reset(); }

 private:
  std::function<void()> body_;
  bool replayable_;
  std::optional<Recording> recording_;
};

/// `outer` gives the active members. Each is judged by its own numbers alone, and so has the same
/// bits in any batch.
AnyField correction(Workspace& outer, Workspace& inner, const SolverParams& params,
                    const AnyField& source, std::vector<Cycle>& cycles);

}  // namespace latjit::detail
