#include "programs.h"

namespace latjit::detail {

const std::vector<ChromaProgram>& chromaPrograms() {
  static const std::vector<ChromaProgram> table{
      {"chroma", "Run the measurements of a Chroma input file", runChroma},
  };
  return table;
}

const ChromaProgram* findChromaProgram(std::string_view name) {
  for (const ChromaProgram& program : chromaPrograms()) {
    if (program.name == name) return &program;
  }
  return nullptr;
}

}  // namespace latjit::detail
