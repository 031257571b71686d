// `latjit chroma`: runs a Chroma input file.
#pragma once

#include <string>

namespace latjit::cli {

struct ChromaOptions {
  std::string input = "DATA";
  std::string output = "XMLDAT";
  std::string log;     ///< None if empty.
  std::string folder;  ///< Goes before those three names, unless they start with . or /.
};

void chroma(const ChromaOptions& options);

}  // namespace latjit::cli
