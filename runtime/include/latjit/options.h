// The settings of a run, from the command line or from the program.
#pragma once

#include <cstddef>
#include <vector>

namespace latjit {

struct Options {
  /// -poolsize: the most device memory that fields may take; the rest are spilled to the host. With
  /// 0, nearly all that is free on a GPU, and no limit on the CPU.
  std::size_t poolBytes = 0;
  /// -maxpoolelement: the memory of a larger field goes back to the device as soon as it is freed,
  /// instead of staying in the pool for reuse. With 0, all stays.
  std::size_t maxPoolElementBytes = 0;
  /// -geom X Y Z T: ranks along each direction, for lattices of that many dimensions.
  std::vector<int> grid{};
  /// -profile: times every kernel, and prints a table at exit.
  bool profile = false;
};

/// Joins the MPI job, if there is one, and applies the flags above, such as `-poolsize 4.5g`. Like
/// QDP_initialize, it ignores other words and leaves all in place. A program that takes no flags
/// need not call it.
void initialize(int argc, const char* const* argv);

const Options& options();
/// Takes effect at once, also on fields that exist.
void setOptions(const Options& options);

}  // namespace latjit
