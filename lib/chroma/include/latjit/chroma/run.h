// Runs the input files of Chroma's programs. See docs/reference/chroma.md and hmc.md.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace latjit {

struct ChromaFiles {
  std::string input;
  std::string output;
  std::string log;  ///< Times and warnings; none if empty.
  /// Validate the input and estimate its memory, but run and write nothing.
  bool checkOnly = false;
  std::string hdf5{};      ///< The measurements' numbers as arrays; none if empty.
  double wallSeconds = 0;  ///< A chain or an ensemble stops by then, and can go on; 0 is no limit.
  /// For `chroma`: gauge files, or lists of them, to measure in place of the input's <Cfg>.
  std::vector<std::string> configs{};
  int sources = 0;  ///< For `chroma`: if not 0, the sources move to so many places in turn.
};

/// Checks the whole input, and that the outputs can be written, before it computes anything. An old
/// output is replaced only once every measurement has succeeded; after a failure the Error tells
/// where the finished ones are. Sets the default geometry and the random state.
///
/// With `configs` it skips those that are finished, and goes on after one that fails. It throws at
/// the end if any has failed. See docs/reference/ensembles.md.
void runChroma(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings);

/// `hmc` and `purgaug`. The output grows as they go. They catch SIGTERM, SIGUSR1 and SIGINT, and
/// then return after a checkpoint of the last finished update.
void runHmc(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings);
void runPurgaug(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings);
/// `t_leapfrog`: one trajectory.
void runLeapfrogTest(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings);

/// The whole `main` of a program that behaves as `latjit chroma` does, with its flags, under mpirun
/// too, and with the measurements that have been registered (measurement.h). It calls `initialize`.
/// After an error it prints one message and ends the job.
int chromaMain(int argc, const char* const* argv);

}  // namespace latjit
