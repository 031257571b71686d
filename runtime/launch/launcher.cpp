#include "runtime/launch/launcher.h"

#include <latjit/options.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "runtime/lattice/lattice.h"
#include "runtime/launch/halo_exchange.h"
#include "runtime/memory/field_memory.h"

namespace latjit::detail {
namespace {

constexpr int kBoundaryBlockSize = 128;
constexpr int kBoundaryChunks = 8;  // boundary sites bunch at the ends of the range
/// The memory for messages is kept, so a batch that needs more goes in several launches.
constexpr std::size_t kMostBatchMessageBytes = 256 << 20;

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
  frame_.tileSites = Divisor(frame_.sliceSites);
  const int run = kernel.needs.runs ? kRunGroups : 1;
  groups_ = ((lattice.map.parityGroups(halves) + run - 1) / run) << frame_.bothParities;
  const LayerTeam& team = kernel.needs.team;
  if (!takesLayersTogether(kernel.needs, lattice.device().info().gpu)) {
    groups_ *= lattice.layers();
  } else if (lattice.device().info().gpu) {
    const int teams = (frame_.paritySites + team.sites - 1) / team.sites;
    groups_ = teams * team.warps() << frame_.bothParities;
  }
  groups_ *= kernel.needs.tiles * (lattice.device().info().gpu ? kernel.needs.stretches : 1);
}

Launcher::~Launcher() = default;

Target Launcher::mainTarget() const {
  Target target = lattice_.target();
  if (halos_) target.part = halos_->mainPart();
  return target;
}

void Launcher::prepare(const Step& step, const BoundProgram& bound) {
  PatientDevice& device = lattice_.device();
  halos_ = HaloExchange::make(lattice_, kernel_, sites_);
  const Target target = mainTarget();
  kernel_.variant(target, device);
  if (halos_) {
    Target boundary = target;
    boundary.part = Part::Boundary;
    boundary_ = &kernel_.variant(boundary, device);
  }
  for (std::size_t i = 0; i < step.fields.size(); ++i) {
    const auto [read, written] = trafficOf(step, bound, i);
    (kernel_.signature.fields[i].batched ? memberBytes_ : sharedBytes_) +=
        read[0] + read[1] + written[0] + written[1];
  }
  prepared_ = true;
}

FieldTraffic Launcher::trafficOf(const Step& step, const BoundProgram& bound,
                                 std::size_t field) const {
  const SiteType type = kernel_.signature.fields[field].type;
  // It may be on a related geometry.
  const Ref& operand = bound.fields[step.fields[field].slot];
  const Lattice& home = kernel_.signature.fields[field].bySite
                            ? *memberOf(operand, bound.membersFor(isBatch(operand))[0]).lattice
                            : lattice_;
  const double wordBytes = 0.5 * static_cast<double>(home.localVolume) * storedBytes(type.word);
  FieldTraffic traffic;
  for (std::size_t parity = 0; parity < 2; ++parity) {
    if ((step.fields[field].read >> parity & 1) != 0)
      traffic.read[parity] = wordBytes * kernel_.work().wordsLoaded[field];
    if ((step.fields[field].written >> parity & 1) != 0)
      traffic.written[parity] = wordBytes * type.words();
  }
  return traffic;
}

double Launcher::flops(int members) const {
  return static_cast<double>(kernel_.work().flops) * siteCount_ * members;
}

void Launcher::countOperands(const Step& step, const BoundProgram& bound,
                             std::span<const int> members) const {
  for (std::size_t i = 0; i < step.fields.size(); ++i) {
    if (!step.fields[i].inMemory()) continue;
    const Ref& operand = bound.fields[step.fields[i].slot];
    for (const int member : members.first(isBatch(operand) ? members.size() : 1))
      countTraffic(memberOf(operand, member).buffer, trafficOf(step, bound, i));
  }
}

TunedLaunch& Launcher::tunedFor(int members) {
  const bool many = members >= kManyMembers;
  std::optional<TunedLaunch>& tuned = tuned_[many ? 1 : 0];
  if (!tuned)
    tuned.emplace(lattice_, kernel_,
                  TunedLaunch::Subject{mainTarget(), frame_, groups_, sharedBytes_, memberBytes_,
                                       flops(1), many});
  return *tuned;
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
  while (most > 1 && halos_->bytes(most) > kMostBatchMessageBytes) --most;
  const auto [entry, isNew] = agreedMembers_.try_emplace({total, options().poolBytes}, most);
  if (isNew) entry->second = leastOnAll(lattice_.communicator(), most);
  return entry->second;
}

void Launcher::run(const Step& step, const BoundProgram& bound, Accumulators& accumulators,
                   LaunchLog* log) {
  const std::span<const int> all = bound.membersFor(step.batched);
  if (all.empty()) return;
  if (!prepared_) prepare(step, bound);
  Pool& pool = lattice_.pool();
  const auto bytesFor = [&](int members) {
    return residentBytes(step, bound, members) + accumulators.bytes(step.reductions);
  };
  const int total = static_cast<int>(all.size());
  const int most = total == 1 ? 1 : membersPerLaunch(total, bytesFor);

  for (int first = 0; first < total; first += most) {
    const std::span<const int> members = all.subspan(first, std::min(most, total - first));
    const int count = static_cast<int>(members.size());
    const std::size_t bytes = bytesFor(count);
    if (halos_) halos_->reserve(count);
    pool.begin(bytes);  // so that a refusal loses nothing
    for (const FieldUse& use : step.fields) {
      for (const int member : members.first(use.written != 0 ? count : 0)) {
        FieldTerm& field = memberOf(bound.fields[use.slot], member);
        makeWritable(field, keepsValues(use, field));
      }
    }
    pool.begin(bytes);

    alignas(8) char arguments[kMaxArgumentBytes];
    std::memset(arguments, 0, kernel_.arguments.bytes);  // so that equal launches are equal bytes
    bindFields(step, bound, members, arguments);
    bindScalars(step, bound, members, arguments);
    for (std::size_t i = 0; i < step.reductions.size(); ++i) {
      const ReductionArgument argument = accumulators.argument(step.reductions[i], first);
      std::memcpy(arguments + kernel_.arguments.reductions[i], &argument, sizeof argument);
    }
    if (profiling()) countOperands(step, bound, members);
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
  countLaunch(kernel_.totals, lattice_.backend, 0, bytes, flops(members));
  tunedFor(members).countRepeat(members);
  if (halos_) halos_->count(members);
}

void Launcher::launch(char* arguments, int members, int mostWorkers, LaunchLog* log) {
  TunedLaunch& main = tunedFor(members);
  const double bytes = main.bytes(members);
  const int workers = workersFor(bytes + flops(members), mostWorkers);
  WorkLog* const work = log != nullptr ? &log->work : nullptr;
  if (log != nullptr) {
    log->complete &= main.mayRepeat() && (!halos_ || halos_->queues());
    log->launches.push_back({this, members});
  }
  double seconds = 0;
  const auto launchMain = [&](bool wanted) {
    if (wanted) seconds += main.run(arguments, members, workers, work);
  };
  if (!halos_) {
    launchMain(lattice_.stages.interior);
  } else {
    Frame frame = frame_;
    frame.members = Divisor(members);
    std::memcpy(arguments, &frame, sizeof frame);
    const double packing = halos_->run(
        arguments, members, [&] { launchMain(halos_->overlaps() && lattice_.stages.interior); },
        work);
    seconds += packing;
    halos_->count(members);
    if (!halos_->overlaps()) {
      launchMain(lattice_.stages.boundary);
    } else if (lattice_.stages.boundary) {
      const LayerTeam& team = kernel_.needs.team;
      const int blockSize = team.layers != 0 ? team.warps() * kWarpSites : kBoundaryBlockSize;
      seconds += profiled(lattice_.device(), [&] {
        startKernel(*boundary_, {arguments, arguments + kernel_.argumentBytes(Part::Boundary)},
                    {groups_ * members, blockSize, workers, kBoundaryChunks}, work);
      });
    }
  }
  countLaunch(kernel_.totals, lattice_.backend, seconds, bytes, flops(members));
}

}  // namespace latjit::detail
