#include "runtime/tuning/tuning_space.h"

#include <algorithm>
#include <bit>

#include "runtime/process/settings.h"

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
/// A launch of many members has about so many times the bytes of the smallest.
constexpr int kUsualBatches = 3;

/// Sharing the work out differently can gain much more than a register cap, so it is tried sooner.
constexpr double kWarmBytes = 3e10;
/// Two Wilson spinors leave a GPU thread no registers.
constexpr int kMostMemberWords = 8;
/// Longer code compiles too slowly.
constexpr std::int64_t kMostThreadFlops = 6000;

/// Whether neighbouring warps are a stencil's members or spins, which load the same links. Such a
/// kernel gains 10 to 30 % from a cap, but not from a low one.
bool warpsShareLinks(const KernelTraits& kernel) {
  return kernel.needs.shifts && (kernel.manyMembers || kernel.needs.spinBlocks != 0);
}

/// The first, 0, is no cap.
std::vector<int> registerCaps(const KernelTraits& kernel) {
  if (kernel.flopsPerSite < kLeastCappedFlops) return {0};
  if (warpsShareLinks(kernel)) return {0, 128, 168, 255};
  return {0, 64, 96, 128, 168, 255};
}

/// Without shifts little is shared; and a kernel that sums in runs, which has none, takes just one.
bool mayShareSites(const KernelTraits& kernel) {
  return kernel.manyMembers && kernel.needs.shifts && kernel.needs.team.layers == 0;
}

std::vector<int> membersPerThread(const KernelTraits& kernel, bool gpu) {
  // The members of a thread load and decode each tile once.
  if (kernel.manyMembers && kernel.needs.sharesTiles) return {4, 2, 1};
  std::vector<int> counts{1};
  if (!gpu || !mayShareSites(kernel)) return counts;
  const auto isLarge = [](const Slot& field) {
    return field.batched && field.type.words() > kMostMemberWords;
  };
  if (std::ranges::any_of(kernel.fields, isLarge)) return counts;
  for (int count = 2; count <= kManyMembers && count * kernel.flopsPerSite <= kMostThreadFlops;
       ++count)
    counts.push_back(count);
  return counts;
}

/// A CPU takes one member over a stretch of sites whose shared fields fit its second cache, since
/// the members' streams together would overwhelm the first. A stretch must divide the groups.
std::vector<int> cpuStretches(const KernelTraits& kernel, int groups, bool tuned) {
  if (!kernel.needs.batched || kernel.needs.runs) return {0};
  std::vector<int> shifts;
  for (const int wanted : {5, 7, 3}) {
    const int shift = std::min(wanted, std::countr_zero(static_cast<unsigned>(groups)));
    if (shifts.empty() || (tuned && kernel.manyMembers && std::ranges::count(shifts, shift) == 0))
      shifts.push_back(shift);
  }
  return shifts;
}

bool mayTakeTurns(const KernelTraits& kernel, bool gpu) { return !gpu && mayShareSites(kernel); }

bool mayPutSpinsApart(const KernelTraits& kernel, bool gpu) {
  return gpu && kernel.needs.spinBlocks != 0;
}

/// A tile is a run of whole planes and, on a GPU, of whole warps. Each count is at least twice the
/// last.
std::vector<int> tileCounts(const SiteMap& map, bool gpu) {
  const int dimensions = map.order().dimensions;
  const int planes = dimensions > 2 ? map.frame().extent[dimensions - 2] : 1;
  std::vector<int> counts{1};
  for (int count = 2; count <= planes && planes > 2; ++count) {
    const bool wholeWarps = !gpu || map.frame().sliceSites % (count * kWarpSites) == 0;
    if (planes % count == 0 && wholeWarps && count >= 2 * counts.back()) counts.push_back(count);
  }
  return counts;
}

}  // namespace

std::vector<Target> tuningVariants(const Target& plain, const KernelTraits& kernel) {
  std::vector<Target> variants;
  for (const int cap : plain.gpu() ? registerCaps(kernel) : std::vector{0}) {
    if (cap != 0) variants.emplace_back(plain).registerCap = cap;
  }
  for (const int count : membersPerThread(kernel, plain.gpu())) {
    if (count != 1) variants.emplace_back(plain).membersPerThread = count;
  }
  if (mayTakeTurns(kernel, plain.gpu())) variants.emplace_back(plain).membersInTurn = true;
  if (mayPutSpinsApart(kernel, plain.gpu())) variants.emplace_back(plain).spinsApart = true;
  return variants;
}

std::vector<TuningAxis> tuningAxes(const SiteMap& map, bool gpu, const KernelTraits& kernel,
                                   int groups, double launchBytes) {
  TuningAxis members{kMembersAxis, {membersPerThread(kernel, gpu)[0]}, kWarmBytes};
  TuningAxis turns{kTurnsAxis, {mayTakeTurns(kernel, gpu) ? 1 : 0}};
  TuningAxis spins{kSpinsAxis, {0}, kWarmBytes};
  TuningAxis stretch{kStretchAxis, {0}};
  if (!gpu) stretch.values = cpuStretches(kernel, groups, launchBytes >= kLeastTunedBytes);
  TuningAxis blockSize{kBlockSizeAxis, {128}};
  TuningAxis tiles{kTilesAxis, {1}};
  TuningAxis streaming{kStreamingAxis, {0}};
  if (!gpu && launchBytes * (kernel.manyMembers ? kUsualBatches : 1) >= kLeastStreamingBytes)
    streaming.values = {1, 0};
  TuningAxis registerCap{kRegisterCapAxis, {0}, warpsShareLinks(kernel) ? kWarmBytes : kHotBytes};
  if (launchBytes >= kLeastTunedBytes) {
    if (mayTakeTurns(kernel, gpu)) turns.values = {1, 0};
    if (gpu) blockSize.values = {128, 64, 256};
    if (gpu) registerCap.values = registerCaps(kernel);
    members.values = membersPerThread(kernel, gpu);
    if (mayPutSpinsApart(kernel, gpu)) spins.values = {0, 1};
    if (gpu && warpsShareLinks(kernel)) stretch.values = {0, 1, 2, 3};
    if (kernel.needs.shifts) tiles.values = tileCounts(map, gpu);
  }
  if (gpu && kernel.needs.team.layers != 0) {
    blockSize.values = {kernel.needs.team.warps() * kWarpSites};
    stretch.values = {0};
  }
  if (!mayTuneVariants()) {
    for (TuningAxis* recompiled : {&turns, &spins, &registerCap}) recompiled->values = {0};
    members.values = {1};
  }
  return {tiles, streaming, turns, members, spins, blockSize, stretch, registerCap};
}

}  // namespace latjit::detail
