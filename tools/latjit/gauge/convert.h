// `latjit gauge convert`: verifies a gauge file and writes its links in another format.
#pragma once

#include <optional>
#include <string>

namespace latjit::cli {

struct GaugeConvertOptions {
  std::string input;
  std::string output;
  std::string format;
  std::optional<std::string> precision;
  int rows = 3;
  std::optional<std::string> lattice;
};

void gaugeConvert(const GaugeConvertOptions& options);

}  // namespace latjit::cli
