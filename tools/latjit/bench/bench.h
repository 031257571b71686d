// `latjit bench NAME`: times one operation, and the machine's limits in the same run.
#pragma once

#include <optional>
#include <string>

namespace latjit::cli {

struct BenchOptions {
  std::string name;
  std::string lattice = "16x16x16x16";
  std::string precision = "double";
  int reconstruct = 18;
  int rightHandSides = 1;
  double delta = 0;
  bool temporalGauge = false;
  std::optional<int> gluons{};
  std::optional<double> kappa{};
  std::string gaugeFile{};
  std::string output{};
  bool json = false;
  std::string profileFile{};
};

/// Each name with what it times, one a line.
std::string benchmarkList();

void bench(const BenchOptions& options);

}  // namespace latjit::cli
