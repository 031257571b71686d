// Chroma's programs, which are commands of `latjit` and share one command line.
#pragma once

#include <latjit/chroma/run.h>

#include <string_view>
#include <vector>

namespace latjit::detail {

struct ChromaProgram {
  const char* name;
  const char* summary;
  const char* exampleInput;  // without .ini.xml
  void (*run)(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings);
  bool isChain = false;
};

const std::vector<ChromaProgram>& chromaPrograms();

/// Null if there is none of that name.
const ChromaProgram* findChromaProgram(std::string_view name);

}  // namespace latjit::detail
