#include "programs.h"

namespace latjit::detail {

const std::vector<ChromaProgram>& chromaPrograms() {
  static const std::vector<ChromaProgram> table{
      {"chroma", "Run the measurements of a Chroma input file", "spectrum", runChroma},
      {"hmc", "Generate gauge fields by Hybrid Monte Carlo", "wilson_hmc", runHmc, true},
      {"purgaug", "Generate gauge fields by the heat bath", "wilson_heat_bath", runPurgaug, true},
      {"t_leapfrog", "Run one trajectory, and report its change of energy", "trajectory",
       runLeapfrogTest},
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
