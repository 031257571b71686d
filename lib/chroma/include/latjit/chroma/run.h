// Runs an input file of Chroma's `chroma` program. docs/chroma.md lists what it may hold.
#pragma once

#include <iosfwd>
#include <string>

namespace latjit {

struct ChromaFiles {
  std::string input;
  std::string output;
  std::string log;  ///< Times and warnings; none if empty.
};

/// Checks the whole input, and that the outputs can be written, before it computes anything. The
/// output is replaced only once every measurement has succeeded. Sets the default geometry and the
/// random state.
void runChroma(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings);

}  // namespace latjit
