// `latjit gauge info`: verifies a gauge file and prints what it holds.
#pragma once

#include <optional>
#include <string>

namespace latjit {
struct LoadedGaugeField;
}

namespace latjit::cli {

struct GaugeInfoOptions {
  std::string file;
  std::optional<std::string> lattice;
  bool json = false;
};

/// Loads the file on a geometry of its own size, and prints any warning.
LoadedGaugeField loadOnOwnLattice(const std::string& path,
                                  const std::optional<std::string>& lattice);

void gaugeInfo(const GaugeInfoOptions& options);

}  // namespace latjit::cli
