#include "runtime/tuning/tuned_launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "codegen/fingerprint.h"
#include "runtime/lattice/lattice.h"
#include "runtime/process/settings.h"

namespace latjit::detail {
namespace {

/// Less than this stays in a GPU's cache in any order.
constexpr double kLeastMirroredBytes = 16 << 20;

/// A CPU thread claims about this many bytes and flops at a time, which take some 50 microseconds.
constexpr double kChunkWork = 2e6;
constexpr double kMostChunks = 16;

/// Large launches run forwards and backwards in turn, so that each starts on what the last has left
/// in the cache.
bool nextRunsBackwards() {
  static bool backwards = false;
  return backwards = !backwards;
}

/// On a small lattice most of a thread's sites border on another's, whose results come slowly from
/// its cache. Teams take different members, and so exchange nothing, but each loads all the links.
int teamsFor(const Lattice& lattice, int members, int workers) {
  constexpr std::int64_t kMostWorkerSites = 4096;  // whose links about fill the second cache
  int teams = std::clamp(members / kManyMembers, 1, Teams::kMost);
  while (teams > 1 &&
         (workers % teams != 0 || lattice.localVolume * teams > kMostWorkerSites * workers))
    --teams;
  return teams;
}

Tuner::Subject tunerSubject(const Lattice& lattice, const Kernel& kernel,
                            const TunedLaunch::Subject& subject) {
  const Device& device = lattice.device();
  const std::string situation =
      fmt::format("{}, {} threads, {}, {}, {}{}, generator {}", device.info().name,
                  device.workers(), subject.target.name(), fmt::join(lattice.localExtents, "x"),
                  subject.frame.bothParities != 0 ? "all sites" : "one parity",
                  subject.manyMembers ? ", many members" : "", generatorFingerprint());
  const bool gpu = subject.target.gpu();
  return {kernel.totals.id, kernel.totals.formula, situation, gpu ? 4 : 5, gpu ? 0.003 : 0.02};
}

}  // namespace

void startKernel(const Code& code, std::span<const char> arguments, const LaunchShape& shape,
                 WorkLog* log) {
  code.launch(arguments.data(), shape);
  if (log == nullptr) return;
  log->emplace_back([&code, kept = std::vector(arguments.begin(), arguments.end()), shape] {
    code.launch(kept.data(), shape);
  });
}

TunedLaunch::TunedLaunch(Lattice& lattice, Kernel& kernel, const Subject& subject)
    : lattice_(lattice),
      kernel_(kernel),
      subject_(subject),
      plain_(kernel.variant(subject.target, lattice.device())),
      tuner_(tuningFolder(), tunerSubject(lattice, kernel, subject),
             tuningAxes(
                 lattice.map, subject.target.gpu(),
                 {kernel.needs, kernel.signature.fields, kernel.work().flops, subject.manyMembers},
                 subject.groups, bytes(subject.manyMembers ? kManyMembers : 1)),
             mayTune()),
      frame_(subject.frame) {
  adopt(tuner_.best());
}

Target TunedLaunch::targetFor(const cache::Parameters& parameters) const {
  Target target = subject_.target;
  target.registerCap = parameters.at(kRegisterCapAxis);
  target.membersPerThread = parameters.at(kMembersAxis);
  target.membersInTurn = parameters.at(kTurnsAxis) != 0;
  target.spinsApart = parameters.at(kSpinsAxis) != 0;
  return target;
}

bool TunedLaunch::readyForTrial() {
  if (!mayTime()) return false;
  for (const cache::Parameters& parameters : tuner_.candidates())
    kernel_.findVariant(targetFor(parameters), lattice_.device(), Urgency::Optional);
  return !backgroundBusy();
}

void TunedLaunch::adopt(const cache::Parameters& parameters) {
  tunedTarget_ = targetFor(parameters);
  tuned_ = kernel_.findVariant(tunedTarget_, lattice_.device(), Urgency::Needed);
  awaited_ = tuned_ == nullptr && kernel_.isCompiling(tunedTarget_);
  shape_.blockSize = parameters.at(kBlockSizeAxis);
  frame_.streaming = parameters.at(kStreamingAxis);
  frame_.stretchShift = parameters.at(kStretchAxis);
  frame_.tileSites = Divisor(frame_.sliceSites / parameters.at(kTilesAxis));
}

void TunedLaunch::start(const Code& variant, const Target& target, const char* arguments, int first,
                        int count, int workers, WorkLog* log) const {
  if (count == 0) return;
  const int pieces = target.spinsApart ? kernel_.needs.spinBlocks : count / target.membersPerThread;
  Frame frame = frame_;
  const int stretch = 1 << frame.stretchShift;
  const auto groupsFor = [&](int some) {
    return (subject_.groups + stretch - 1) / stretch * stretch * (target.membersInTurn ? 1 : some);
  };
  LaunchShape shape = shape_;
  shape.groups = groupsFor(pieces);
  shape.workers = workers;
  const double work = bytes(count) + count * subject_.memberFlops;
  shape.chunks = static_cast<int>(std::clamp(work / workers / kChunkWork, 1.0, kMostChunks));
  if (target.gpu() && bytes(count) >= kLeastMirroredBytes && nextRunsBackwards())
    frame.mirror = threadBlocks(shape) - 1;

  const int bytesOfTeam = kernel_.argumentBytes(target.part);
  const int teams = target.gpu() ? 1 : teamsFor(lattice_, pieces, workers);
  shape.teams = {teams, bytesOfTeam};
  alignas(8) char own[Teams::kMost * kMaxArgumentBytes];
  int size = 0;
  for (int team = 0; team < teams; ++team, size += bytesOfTeam) {
    const int before = pieces * team / teams;
    const int some = pieces * (team + 1) / teams - before;
    if (some != 1) frame.members = Divisor(some);
    frame.firstMember = first + before * target.membersPerThread;
    shape.teams.groups[team] = groupsFor(some);
    std::memcpy(own + size, &frame, sizeof frame);
    std::memcpy(own + size + sizeof frame, arguments + sizeof frame, bytesOfTeam - sizeof frame);
  }
  startKernel(variant, {own, own + size}, shape, log);
}

double TunedLaunch::run(const char* arguments, int members, int workers, WorkLog* log) {
  const auto issue = [&] {
    const int served = tuned_ != nullptr ? members - members % tunedTarget_.membersPerThread : 0;
    if (tuned_ != nullptr) start(*tuned_, tunedTarget_, arguments, 0, served, workers, log);
    start(plain_, subject_.target, arguments, served, members - served, workers, log);
  };
  Device& device = lattice_.device();
  const bool trial = readyForTrial();
  if (awaited_) adopt(tuner_.best());
  if (trial) adopt(tuner_.parameters());
  const double seconds = trial ? device.time(issue) : profiled(device, issue);
  if (!trial) {
    countRepeat(members);
    return seconds;
  }
  ++counters().untunedLaunches;
  ++counters().tuningTrials;
  counters().tuningSeconds += seconds;
  const double score =
      tuned_ != nullptr ? seconds / members : std::numeric_limits<double>::infinity();
  tuner_.report(bytes(members), score);
  adopt(tuner_.best());
  return seconds;
}

void TunedLaunch::countRepeat(int members) {
  if (tuner_.finished() && !awaited_) return;
  ++counters().untunedLaunches;
  tuner_.countTraffic(bytes(members));
}

}  // namespace latjit::detail
