#include "runtime/tuning_space.h"

namespace latjit::detail {
namespace {

/// Shorter launches are mostly latency, and their timings noise.
constexpr double kLeastTunedBytes = 4 << 20;
/// About 0.1 s of an H100's time.
constexpr double kHotBytes = 3e11;
/// Below this a kernel has registers to spare.
constexpr std::int64_t kLeastCappedFlops = 500;
/// Below this the next kernel may find the result in a cache, which this one's timing cannot show.
constexpr double kLeastStreamingBytes = 48 << 20;
constexpr int kMostTiles = 16;

}  // namespace

std::vector<int> registerCaps(std::int64_t flopsPerSite) {
  if (flopsPerSite < kLeastCappedFlops) return {0};
  return {0, 64, 96, 128, 168, 255};
}

std::vector<TuningAxis> tuningAxes(const SiteMap& map, bool gpu, bool shifts,
                                   std::int64_t flopsPerSite, double launchBytes) {
  TuningAxis blockSize{kBlockSizeAxis, {128}};
  TuningAxis tiles{kTilesAxis, {1}};
  TuningAxis chunks{kChunksAxis, {1}};
  TuningAxis streaming{kStreamingAxis, {0}};
  if (!gpu && launchBytes >= kLeastStreamingBytes) streaming.values = {1, 0};
  TuningAxis registerCap{kRegisterCapAxis, {0}, kHotBytes};
  if (launchBytes >= kLeastTunedBytes) {
    if (!gpu) chunks.values = {1, 8};
    if (gpu) blockSize.values = {128, 64, 256};
    if (gpu) registerCap.values = registerCaps(flopsPerSite);
    // A tile is a run of whole planes, and of whole warps.
    const int dimensions = map.order().dimensions;
    const int planes = shifts && dimensions > 2 ? map.frame().extent[dimensions - 2] : 1;
    for (int count = 2; count <= kMostTiles && 2 * count <= planes; ++count) {
      const bool wholeWarps = !gpu || map.frame().sliceSites % (count * kWarpSites) == 0;
      if (planes % count == 0 && wholeWarps) tiles.values.push_back(count);
    }
  }
  return {tiles, streaming, chunks, blockSize, registerCap};
}

}  // namespace latjit::detail
