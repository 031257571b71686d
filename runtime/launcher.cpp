#include "runtime/launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "codegen/fingerprint.h"
#include "runtime/field_memory.h"
#include "runtime/lattice.h"
#include "runtime/settings.h"
#include "runtime/tuning_space.h"

namespace latjit::detail {
namespace {

/// Bytes and flops that make it worth waking another thread: a few microseconds.
constexpr double kWorkPerWorker = 1e5;

bool keepsValues(const FieldUse& use, const FieldTerm& field) {
  return use.read != 0 || use.written != storedParities(field);
}

}  // namespace

Launcher::Launcher(Lattice& lattice, Kernel& kernel, Sites sites)
    : lattice_(lattice), kernel_(kernel), frame_(lattice.map.frame()) {
  const bool halves = lattice.map.runsHalves(kernel.needs.wideWords);
  siteCount_ = static_cast<double>(lattice.volume);
  if (paritiesOf(sites) != kBothParities) {
    frame_.firstParity = sites == Sites::Odd ? 1 : 0;
    frame_.bothParities = 0;
    siteCount_ /= 2;
  }
  frame_.slices = Divisor(frame_.paritySites / frame_.sliceSites * (halves ? 2 : 1));
  groups_ = lattice.map.parityGroups(halves) << frame_.bothParities;
}

void Launcher::prepare(const Step& step) {
  Device& device = lattice_.device();
  const Target target = lattice_.target();
  const Variant& plain = kernel_.variant(target, device);
  for (std::size_t i = 0; i < step.fields.size(); ++i) {
    const Slot& slot = kernel_.signature.fields[i];
    const int halves = std::popcount(step.fields[i].read) + std::popcount(step.fields[i].written);
    (slot.batched ? memberBytes_ : sharedBytes_) +=
        0.5 * halves * static_cast<double>(lattice_.volume) * slot.type.bytes();
  }
  const std::string situation =
      fmt::format("{}, {} threads, {}, {}, {}, generator {}", device.info().name, device.workers(),
                  target.name(), lattice_.name(),
                  frame_.bothParities != 0 ? "all sites" : "one parity", generatorFingerprint());
  const bool gpu = target.gpu();
  const Tuner::Subject subject{kernel_.totals.id, kernel_.totals.formula, situation, gpu ? 4 : 5,
                               gpu ? 0.003 : 0.02};
  tuner_.emplace(
      tuningFolder(), subject,
      tuningAxes(lattice_.map, gpu, kernel_.needs.shifts, plain.flops, sharedBytes_ + memberBytes_),
      mayTune());
  adoptTuning();
  plain_ = &plain;
}

void Launcher::adoptTuning() {
  const cache::Parameters& parameters = tuner_.value().parameters();
  Target target = lattice_.target();
  target.registerCap = parameters.at(kRegisterCapAxis);
  tuned_ = kernel_.findVariant(target, lattice_.device());
  blockSize_ = parameters.at(kBlockSizeAxis);
  chunks_ = parameters.at(kChunksAxis);
  frame_.tileSites = Divisor(frame_.sliceSites / parameters.at(kTilesAxis));
}

std::size_t Launcher::residentBytes(const Step& step, const BoundProgram& bound,
                                    int members) const {
  std::size_t bytes = 0;
  for (const FieldUse& use : step.fields) {
    const Ref& field = bound.fields[use.slot];
    const bool batched = isBatch(field);
    bytes += storedBytes(memberOf(field, bound.membersFor(batched)[0])) * (batched ? members : 1);
  }
  return bytes;
}

void Launcher::run(const Step& step, const BoundProgram& bound, Accumulators& accumulators) {
  const std::span<const int> all = bound.membersFor(step.batched);
  if (all.empty()) return;
  if (plain_ == nullptr) prepare(step);
  Pool& pool = lattice_.pool();
  const bool reduces = !step.reductions.empty();
  const auto bytesFor = [&](int members) {
    return residentBytes(step, bound, members) + (reduces ? accumulators.bytes() : 0);
  };
  const int total = static_cast<int>(all.size());
  int most = std::min({total, kMaxMembers, std::numeric_limits<int>::max() / groups_});
  while (most > 1 && bytesFor(most) > pool.capacity()) --most;

  for (int first = 0; first < total; first += most) {
    const std::span<const int> members = all.subspan(first, std::min(most, total - first));
    const int count = static_cast<int>(members.size());
    for (const FieldUse& use : step.fields) {
      for (const int member : members.first(use.written != 0 ? count : 0)) {
        FieldTerm& field = memberOf(bound.fields[use.slot], member);
        makeWritable(field, keepsValues(use, field));
      }
    }
    pool.begin(bytesFor(count));

    alignas(8) char arguments[kMaxArgumentBytes];
    if (count != frame_.members.value) frame_.members = Divisor(count);
    frame_.copyMask = accumulators.copies() - 1;
    frame_.copyBytes = static_cast<std::int64_t>(accumulators.copyBytes());
    std::memcpy(arguments, &frame_, sizeof frame_);
    bindFields(step, bound, members, arguments);
    bindScalars(step, bound, members, arguments);
    for (std::size_t i = 0; i < step.reductions.size(); ++i) {
      const ReductionArgument argument = accumulators.argument(step.reductions[i], first);
      std::memcpy(arguments + kernel_.arguments.reductions[i], &argument, sizeof argument);
    }
    launch(arguments, count, reduces ? accumulators.copies() : lattice_.device().workers());
  }
}

void Launcher::bindFields(const Step& step, const BoundProgram& bound, std::span<const int> members,
                          char* arguments) const {
  for (std::size_t i = 0; i < step.fields.size(); ++i) {
    const FieldUse& use = step.fields[i];
    const Ref& operand = bound.fields[use.slot];
    char* next = arguments + kernel_.arguments.fields[i];
    for (const int member : members.first(isBatch(operand) ? members.size() : 1)) {
      FieldTerm& field = memberOf(operand, member);
      const Use writing = keepsValues(use, field) ? Use::Modify : Use::Overwrite;
      const std::uint64_t base = residentBase(field, use.written != 0 ? writing : Use::Read);
      std::memcpy(next, &base, sizeof base);
      next += sizeof base;
    }
  }
}

void Launcher::bindScalars(const Step& step, const BoundProgram& bound,
                           std::span<const int> members, char* arguments) const {
  for (std::size_t i = 0; i < step.scalars.size(); ++i) {
    const auto& value = static_cast<const ValueTerm&>(*bound.scalars[step.scalars[i]].get());
    const std::size_t bytes = value.type.bytes();
    char* next = arguments + kernel_.arguments.scalars[i];
    for (const int member : value.batched ? members : bound.membersFor(false)) {
      std::memcpy(next, value.data() + member * bytes, bytes);
      next += bytes;
    }
  }
}

void Launcher::launch(const char* arguments, int members, int mostWorkers) {
  const Variant& variant = tuned_ != nullptr ? *tuned_ : *plain_;
  const double bytes = sharedBytes_ + members * memberBytes_;
  const double flops = static_cast<double>(variant.flops) * siteCount_ * members;
  const double workers = std::clamp((bytes + flops) / kWorkPerWorker, 1.0, 1.0 * mostWorkers);
  const LaunchShape shape{groups_ * members, blockSize_, static_cast<int>(workers), chunks_};
  const auto issue = [&] { variant.code->launch(arguments, shape); };

  Tuner& tuner = tuner_.value();
  Device& device = lattice_.device();
  const bool trial = tuner.wantsTime();
  const double seconds = trial ? device.time(issue) : profiled(device, issue);
  countLaunch(kernel_.totals, lattice_.backend, seconds, bytes, flops);
  if (tuner.finished()) return;
  ++counters().untunedLaunches;
  if (trial) ++counters().tuningTrials;
  if (trial) counters().tuningSeconds += seconds;
  const double unusable = std::numeric_limits<double>::infinity();
  if (tuner.report(bytes, tuned_ != nullptr ? seconds / members : unusable)) adoptTuning();
}

}  // namespace latjit::detail
