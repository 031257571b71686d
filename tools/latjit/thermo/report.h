// What `latjit thermo analyse` found, as a table and as JSON.
#pragma once

#include <latjit/thermo/analysis.h>

namespace latjit::cli {

struct AnalysedRun {
  std::string folder;
  std::optional<double> temperature;
  Susceptibilities results;
};

struct ThermoReport {
  struct Comparison {
    WithError r12, r31;
    FreezeOut point;
  };

  AnalysisParams params;
  std::vector<AnalysedRun> runs;
  std::optional<Comparison> freezeOut;
};

std::string thermoTable(const ThermoReport& report);
std::string thermoJson(const ThermoReport& report);

}  // namespace latjit::cli
