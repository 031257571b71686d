// `latjit gauge info`: verifies a gauge file and prints what it holds.
#pragma once

#include <latjit/gauge_files/load.h>

#include <optional>
#include <string>

namespace latjit::cli {

struct GaugeInfoOptions {
  std::string file;
  std::optional<std::string> lattice;
  bool json = false;
};

/// Loads the file on a geometry of its own size, and prints any warning.
AnyLoadedGaugeField loadOnOwnLattice(const std::string& path,
                                     const std::optional<std::string>& lattice);

void gaugeInfo(const GaugeInfoOptions& options);

}  // namespace latjit::cli
