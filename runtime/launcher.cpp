#include "runtime/launcher.h"

#include <fmt/format.h>
#include <latjit/options.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "codegen/fingerprint.h"
#include "codegen/trace.h"
#include "runtime/field_memory.h"
#include "runtime/halo_exchange.h"
#include "runtime/lattice.h"
#include "runtime/settings.h"
#include "runtime/tuning_space.h"

namespace latjit::detail {
namespace {

constexpr int kBoundaryChunks = 8;  // boundary sites bunch at the ends of the range

bool keepsValues(const FieldUse& use, const FieldTerm& field) {
  return use.read != 0 || use.written != storedParities(field);
}

}  // namespace

Launcher::Launcher(Lattice& lattice, Kernel& kernel, Sites sites)
    : lattice_(lattice), kernel_(kernel), sites_(sites), frame_(lattice.map.frame()) {
  std::ranges::copy(lattice.origin, frame_.origin.begin());
  const bool halves = lattice.map.runsHalves(kernel.needs.wideWords);
  siteCount_ = static_cast<double>(lattice.localVolume);
  if (paritiesOf(sites) != kBothParities) {
    frame_.firstParity = sites == Sites::Odd ? 1 : 0;
    frame_.bothParities = 0;
    siteCount_ /= 2;
  }
  frame_.slices = Divisor(frame_.paritySites / frame_.sliceSites * (halves ? 2 : 1));
  const int run = kernel.needs.runs ? kRunGroups : 1;
  groups_ = ((lattice.map.parityGroups(halves) + run - 1) / run) << frame_.bothParities;
}

Launcher::~Launcher() = default;

Target Launcher::mainTarget() const {
  Target target = lattice_.target();
  if (halos_) target.part = halos_->hasInterior() ? Part::Interior : Part::Boundary;
  return target;
}

void Launcher::prepare(const Step& step) {
  Device& device = lattice_.device();
  halos_ = HaloExchange::make(lattice_, kernel_, sites_);
  const Target target = mainTarget();
  const Variant& plain = kernel_.variant(target, device);
  if (halos_) {
    Target boundary = target;
    boundary.part = Part::Boundary;
    boundary_ = &kernel_.variant(boundary, device);
  }
  const std::vector<int> loaded = wordsLoaded(kernel_.program);
  for (std::size_t i = 0; i < step.fields.size(); ++i) {
    const Slot& slot = kernel_.signature.fields[i];
    const int halfWords = std::popcount(step.fields[i].read) * loaded[i] +
                          std::popcount(step.fields[i].written) * slot.type.words();
    (slot.batched ? memberBytes_ : sharedBytes_) +=
        0.5 * halfWords * static_cast<double>(lattice_.localVolume) * storedBytes(slot.type.word);
  }
  const std::string situation =
      fmt::format("{}, {} threads, {}, {}, {}, generator {}", device.info().name, device.workers(),
                  target.name(), fmt::join(lattice_.localExtents, "x"),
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
  Target target = mainTarget();
  target.registerCap = parameters.at(kRegisterCapAxis);
  tuned_ = kernel_.findVariant(target, lattice_.device());
  blockSize_ = parameters.at(kBlockSizeAxis);
  chunks_ = parameters.at(kChunksAxis);
  frame_.streaming = parameters.at(kStreamingAxis);
  frame_.tileSites = Divisor(frame_.sliceSites / parameters.at(kTilesAxis));
}

std::size_t Launcher::residentBytes(const Step& step, const BoundProgram& bound,
                                    int members) const {
  std::size_t bytes = 0;
  for (const FieldUse& use : step.fields) {
    const Ref& field = bound.fields[use.slot];
    const bool batched = isBatch(field);
    if (!use.inMemory()) continue;
    bytes += storedBytes(memberOf(field, bound.membersFor(batched)[0])) * (batched ? members : 1);
  }
  return bytes;
}

int Launcher::membersPerLaunch(int total, const std::function<std::size_t(int)>& bytesFor) {
  int most = std::min({total, kMaxMembers, std::numeric_limits<int>::max() / groups_});
  while (most > 1 && bytesFor(most) > lattice_.pool().capacity()) --most;
  if (!halos_) return most;
  const auto [entry, isNew] = agreedMembers_.try_emplace({total, options().poolBytes}, most);
  if (isNew) entry->second = leastOnAll(lattice_.communicator(), most);
  return entry->second;
}

void Launcher::run(const Step& step, const BoundProgram& bound, Accumulators& accumulators,
                   LaunchLog* log) {
  const std::span<const int> all = bound.membersFor(step.batched);
  if (all.empty()) return;
  if (plain_ == nullptr) prepare(step);
  Pool& pool = lattice_.pool();
  const auto bytesFor = [&](int members) {
    return residentBytes(step, bound, members) + accumulators.bytes(step.reductions) +
           (halos_ ? halos_->bytes(members) : 0);
  };
  const int total = static_cast<int>(all.size());
  const int most = total == 1 ? 1 : membersPerLaunch(total, bytesFor);

  for (int first = 0; first < total; first += most) {
    const std::span<const int> members = all.subspan(first, std::min(most, total - first));
    const int count = static_cast<int>(members.size());
    const std::size_t bytes = bytesFor(count);
    pool.begin(bytes);  // so that a refusal loses nothing
    for (const FieldUse& use : step.fields) {
      for (const int member : members.first(use.written != 0 ? count : 0)) {
        FieldTerm& field = memberOf(bound.fields[use.slot], member);
        makeWritable(field, keepsValues(use, field));
      }
    }
    pool.begin(bytes);

    alignas(8) char arguments[kMaxArgumentBytes];
    if (count != frame_.members.value) frame_.members = Divisor(count);
    std::memcpy(arguments, &frame_, sizeof frame_);
    bindFields(step, bound, members, arguments);
    bindScalars(step, bound, members, arguments);
    for (std::size_t i = 0; i < step.reductions.size(); ++i) {
      const ReductionArgument argument = accumulators.argument(step.reductions[i], first);
      std::memcpy(arguments + kernel_.arguments.reductions[i], &argument, sizeof argument);
    }
    launch(arguments, count, accumulators.mostWorkers(step.reductions), log);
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
      const Use how = use.written != 0 ? writing : Use::Read;
      field.startedAsZero |= use.inMemory() && !field.buffer && how != Use::Overwrite;
      const std::uint64_t base = use.inMemory() ? residentBase(field, how) : 0;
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

void Launcher::declare() {
  if (!std::exchange(declared_, true)) kernel_.declare(lattice_.target());
}

void Launcher::countRepeat(int members) {
  const double bytes = sharedBytes_ + members * memberBytes_;
  countLaunch(kernel_.totals, lattice_.backend, 0, bytes,
              static_cast<double>(plain_->flops) * siteCount_ * members);
  if (tuner_.value().finished()) return;
  ++counters().untunedLaunches;
  if (mayRepeat()) tuner_->report(bytes, 0);
}

void Launcher::launch(char* arguments, int members, int mostWorkers, LaunchLog* log) {
  const double bytes = sharedBytes_ + members * memberBytes_;
  const double flops = static_cast<double>(plain_->flops) * siteCount_ * members;
  LaunchShape shape{groups_ * members, blockSize_, workersFor(bytes + flops, mostWorkers), chunks_};
  if (log != nullptr) {
    log->complete &= !halos_ && mayRepeat();
    log->launches.push_back({this,
                             (tuned_ != nullptr ? tuned_ : plain_)->code.get(),
                             {arguments, arguments + kernel_.arguments.bytes},
                             shape,
                             members});
  }
  double seconds = 0;
  if (!halos_) {
    if (lattice_.stages.interior) seconds = launchMain(arguments, shape, members);
  } else {
    Buffer messages(lattice_.pool(), halos_->bytes(members));
    char* const memory = lattice_.pool().use(messages, Use::Overwrite);
    const bool thick = halos_->hasInterior();
    const double faceSeconds = halos_->run(arguments, memory, members, [&] {
      if (thick && lattice_.stages.interior) seconds = launchMain(arguments, shape, members);
    });
    seconds += faceSeconds;
    if (!thick) {
      seconds += launchMain(arguments, shape, members);
    } else if (lattice_.stages.boundary) {
      shape.chunks = kBoundaryChunks;
      seconds += profiled(lattice_.device(), [&] { boundary_->code->launch(arguments, shape); });
    }
  }
  countLaunch(kernel_.totals, lattice_.backend, seconds, bytes, flops);
}

double Launcher::launchMain(const char* arguments, const LaunchShape& shape, int members) {
  const Variant& variant = tuned_ != nullptr ? *tuned_ : *plain_;
  const auto issue = [&] { variant.code->launch(arguments, shape); };
  Tuner& tuner = tuner_.value();
  Device& device = lattice_.device();
  const bool trial = tuner.wantsTime();
  const double seconds = trial ? device.time(issue) : profiled(device, issue);
  if (tuner.finished()) return seconds;
  ++counters().untunedLaunches;
  if (trial) ++counters().tuningTrials;
  if (trial) counters().tuningSeconds += seconds;
  const double score =
      tuned_ != nullptr ? seconds / members : std::numeric_limits<double>::infinity();
  if (tuner.report(sharedBytes_ + members * memberBytes_, score)) adoptTuning();
  return seconds;
}

}  // namespace latjit::detail
