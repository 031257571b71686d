// What the tuner may vary for a kernel.
#pragma once

#include <vector>

#include "codegen/lowering/site_walk.h"
#include "runtime/lattice/site_map.h"
#include "runtime/tuning/tuner.h"

namespace latjit::detail {

inline constexpr const char* kBlockSizeAxis = "block_size";
inline constexpr const char* kTilesAxis = "tiles";  // for each slice of the last direction
inline constexpr const char* kStreamingAxis = "streaming";
inline constexpr const char* kRegisterCapAxis = "register_cap";

inline constexpr const char* kMembersAxis = "members_per_thread";
inline constexpr const char* kTurnsAxis = "members_in_turn";
inline constexpr const char* kSpinsAxis = "spins_apart";
inline constexpr const char* kStretchAxis = "stretch_shift";

/// A batch of at least this many is tuned apart from smaller ones.
inline constexpr int kManyMembers = 4;

struct KernelTraits {
  WalkNeeds needs;
  std::vector<Slot> fields;
  std::int64_t flopsPerSite = 0;
  bool manyMembers = false;
};

/// The variants that the tuner may compile first, each a change to `plain`.
std::vector<Target> tuningVariants(const Target& plain, const KernelTraits& kernel);

/// Every axis. `groups` are those of one member, and `launchBytes` is the traffic of one launch.
std::vector<TuningAxis> tuningAxes(const SiteMap& map, bool gpu, const KernelTraits& kernel,
                                   int groups, double launchBytes);

}  // namespace latjit::detail
