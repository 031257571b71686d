// `latjit thermo measure`, `analyse` and `pion`.
#pragma once

#include <latjit/thermo/analysis.h>

#include <optional>
#include <string>
#include <vector>

namespace latjit::cli {

struct ThermoQuarkOptions {
  std::optional<std::string> lattice;
  std::string action = "hisq";
  double naikEpsilon = 0;
};

struct ThermoMeasureOptions {
  std::vector<std::string> files;
  std::optional<std::string> list;
  std::string folder;
  ThermoQuarkOptions quark;
  ThermoParams params;
  std::string noise = "z4";
  std::optional<double> tolerance;
  std::string precision = "mixed";
  std::optional<int> vectors, batch, deflation, maxIterations;
  std::optional<double> saveSeconds;
};

struct ThermoAnalyseOptions {
  std::vector<std::string> folders;
  AnalysisParams params;
  int skip = 0;
  std::vector<double> temperatures, betas;  // one for each folder
  std::vector<double> r12, r31;             // a value, and perhaps its error
  std::optional<std::string> output;
  bool json = false;
};

struct ThermoPionOptions {
  std::string file;
  ThermoQuarkOptions quark;
  double mass = 0;
  std::array<int, 4> source{};
  bool json = false;
};

void thermoMeasure(const ThermoMeasureOptions& options);
void thermoPion(const ThermoPionOptions& options);
/// The first rank runs it alone.
void thermoAnalyse(const ThermoAnalyseOptions& options);

}  // namespace latjit::cli
