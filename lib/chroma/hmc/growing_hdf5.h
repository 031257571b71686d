// The HDF5 output of a chain. A kill while HDF5 changes a file can ruin all of it, so the file at
// the path is never written to. New results go into a twin, the two change places, and the other
// one then catches up. Each result is so written twice, however long the chain is.
#pragma once

#include "hmc/chain_files.h"
#include "result_files.h"
#include "stopwatch.h"

namespace latjit::detail::chroma {

/// All calls but `salvage` are collective. `sync` takes the place of `finish`.
class GrowingHdf5 final : public Hdf5Results {
 public:
  using Hdf5Results::Hdf5Results;
  ~GrowingHdf5() override;

  /// Makes the file, which must not exist.
  void start();
  /// Puts all results so far into the file on the disk, unless that was done in the last `seconds`.
  void sync(double seconds = 0);
  std::string salvage() override;

 private:
  void store(const std::string& group, const ResultNode& results) override;
  void exchangeTwins();

  std::string twin_;
  std::string passing_;  // the name that the file has on its way to being the twin
  std::unique_ptr<HeldFile> shown_;
  std::vector<std::pair<std::string, ResultNode>> unshown_;
  Stopwatch sinceShown_;
};

}  // namespace latjit::detail::chroma
