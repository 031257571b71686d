// Multigrid's set-ups as named objects, which the measurements of a job share.
#pragma once

#include <latjit/solver/params.h>

#include "job.h"

namespace latjit::detail::chroma {

// Multigrid's bytes for a site, with blocks of 4^4: those that are kept, and those of its work.
inline constexpr std::int64_t kSetupBytes = 1300;
inline constexpr std::int64_t kBuildingBytes = 5500;
inline constexpr std::int64_t kColumnBytes = 1500;

/// Whether any inverter inside this element does.
bool namesMultigrid(const XmlElement& input);

/// If the method is multigrid, counts its memory, and gives it the set-up that the inverter names,
/// or that it had for the first of several sources.
/// `work` is what the measurement needs otherwise, for a site; `columns` are solved together.
void provideForSolver(SolverParams& params, const XmlElement& inverter, Job& job, std::int64_t work,
                      int columns);

/// With a set-up that lasts as long as these parameters, unless they have one.
SolverParams withSetup(SolverParams params);

/// For the log: the levels of that set-up, after a comma; or nothing, if it was not used.
std::string levelsUsedBy(const SolverParams& params);

}  // namespace latjit::detail::chroma
