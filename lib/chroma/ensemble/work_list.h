// The configurations that are left, as one of several jobs sees them. Only the first rank has one.
#pragma once

#include <list>
#include <random>

#include "ensemble/claim.h"
#include "ensemble/ensemble_outputs.h"

namespace latjit::detail::chroma {

class WorkList {
 public:
  /// Looks at all outputs, and changes nothing. Both arguments must outlive it.
  WorkList(const std::vector<std::string>& configs, const EnsembleOutputs& outputs);

  /// Those that are not known to be finished, and that this job has not taken.
  const std::list<std::string>& open() const { return open_; }
  std::size_t finished() const { return finished_.size(); }

  /// Claims the latest guess, or else the first that is free. Empty if other jobs have them all.
  std::string take();
  /// Gives up the one that was taken.
  void release(bool isFinished);
  /// What the next `take` will try first; it may be empty.
  const std::string& guess();
  /// Removes what killed jobs have left beside the finished outputs.
  void tidy() const;

 private:
  bool tryToTake(std::list<std::string>::iterator config);

  const EnsembleOutputs& outputs_;
  std::list<std::string> open_;
  std::vector<std::string> finished_;
  std::string taken_;
  std::string guess_;
  std::unique_ptr<Claim> claim_;
  bool isShared_ = false;
  std::minstd_rand chance_{std::random_device()()};
};

}  // namespace latjit::detail::chroma
