// What the environment says about the launcher that started this process.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace latjit::detail {

struct Launch {
  /// Whether there may be other ranks, so that only MPI can tell.
  bool needsMpi() const { return !exact || ranks > 1; }

  /// Throws unless the `found` ranks that an MPI of this flavour sees are those that were started.
  /// An MPI that does not know the launcher sees one rank in each process.
  void check(int found, const std::string& flavour, const std::string& library) const;

  std::string evidence;               // such as "PMI_SIZE=4"
  int ranks;                          // or the least that there can be
  bool exact;                         // some launchers give no size
  std::vector<std::string> flavours;  // of MPI that it can start, the usual one first
};

/// None for a process that was started by itself, as by a shell or batch script in an allocation.
std::optional<Launch> findLaunch();

}  // namespace latjit::detail
