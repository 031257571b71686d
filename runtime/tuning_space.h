// What the tuner may vary for a kernel.
#pragma once

#include <vector>

#include "runtime/site_map.h"
#include "runtime/tuner.h"

namespace latjit::detail {

inline constexpr const char* kBlockSizeAxis = "block_size";
inline constexpr const char* kTilesAxis = "tiles";    // for each slice of the last direction
inline constexpr const char* kChunksAxis = "chunks";  // for each CPU thread
inline constexpr const char* kStreamingAxis = "streaming";
inline constexpr const char* kRegisterCapAxis = "register_cap";

/// The caps that a GPU kernel may be compiled with; the first, 0, is no cap.
std::vector<int> registerCaps(std::int64_t flopsPerSite);

/// Every axis. `launchBytes` is the traffic of one launch for one member.
std::vector<TuningAxis> tuningAxes(const SiteMap& map, bool gpu, bool shifts,
                                   std::int64_t flopsPerSite, double launchBytes);

}  // namespace latjit::detail
