// Multigrid's set-ups as SciDAC files: the settings, the gauge field that the set-up belongs to,
// and the vectors of the finest level, each with a checksum. A file is the same on any grid, and
// appears whole or not at all.
#pragma once

#include <latjit/gauge/links.h>
#include <latjit/solver/multigrid.h>

#include <string>

namespace latjit {

void saveMultigridSetup(const std::string& path, const MultigridSetup& setup,
                        const AnyGaugeField& u);

/// What becomes of a file that was saved with other links.
enum class OtherLinks : bool {
  Refuse,
  Refresh,  // the first solver improves its vectors, which pays for a nearby field
};

MultigridSetup loadMultigridSetup(const std::string& path, const AnyGaugeField& u,
                                  OtherLinks otherLinks = OtherLinks::Refuse);

}  // namespace latjit
