#pragma once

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

}  // namespace latjit::detail
