// `latjit gauge info`: verifies a gauge file and prints what it holds.
#pragma once

#include <optional>
#include <string>

namespace latjit::cli {

struct GaugeInfoOptions {
  std::string file;
  std::optional<std::string> lattice;
  bool json = false;
};

void gaugeInfo(const GaugeInfoOptions& options);

}  // namespace latjit::cli
