// What the runtime does for the jobs of input files.
#pragma once

#include <string>

namespace latjit::detail {

/// While one exists, statements wait only inside an `Operation`. The loops of a job follow the
/// numbers in its input and the lattice's extents, and its kernels must not.
class JobScope {
 public:
  JobScope();
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;
  ~JobScope();
};

/// For a job that can go on after an error. It returns if every rank has met the same one, and
/// otherwise ends the job with it. The first rank's message may go on beyond the others'.
void regroupAfter(const std::string& error);

}  // namespace latjit::detail
