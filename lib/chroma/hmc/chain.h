// What `hmc` and `purgaug` share: <MCControl>, the loop over updates with its measurements, output
// and checkpoints, and stopping early.
#pragma once

#include <latjit/chroma/run.h>

#include <functional>

#include "configuration.h"
#include "hmc/checkpoints.h"
#include "memory_estimate.h"

namespace latjit::detail::chroma {

/// What one update is given. The writers are inside its <Update>.
struct UpdateContext {
  AnyGaugeField& links;
  std::int64_t number;
  bool warmUp;
  XmlWriter& output;
  XmlWriter& log;
  /// Collective. It throws if the run is to stop, so long updates call it now and then.
  std::function<void()> pollStop;
};

struct Updater {
  /// Returns a few words for the terminal, or none.
  std::function<std::string(const UpdateContext&)> update;
  MemoryUse memory;  // of its own fields
  GaugeBoundary boundary;
};

struct ChainProgram {
  ChainStyle style;
  const char* name;  // and the root of the output
  const char* inputRoot;
  const char* algorithm;  // the group of the input that has <nrow>
  const char* outputGroup;
  /// Checks the input, and computes nothing.
  Updater (*read)(const XmlElement& root, const PerDirection& extents, Warnings& warnings);
};

void runChain(const ChainProgram& program, const ChromaFiles& paths, std::ostream& progress,
              std::ostream& warnings);

/// Throws at `cfg` if the links are open, and the chain's boundary is not.
void checkStartOfChain(const XmlElement& cfg, const Configuration& configuration,
                       const GaugeBoundary& boundary);

/// The start of a chain: reunitarised, unless the links are in SU(3) to rounding already. So those
/// of a checkpoint keep their bits. The frozen ones get their values.
AnyGaugeField startOfChain(const Configuration& configuration, const GaugeBoundary& boundary);

}  // namespace latjit::detail::chroma
