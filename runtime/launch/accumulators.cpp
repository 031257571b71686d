#include "runtime/launch/accumulators.h"

#include <algorithm>
#include <bit>

#include "codegen/plan/tiles.h"
#include "runtime/graph/terms.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/launcher.h"
#include "runtime/memory/field_memory.h"
#include "runtime/transports/transports.h"

namespace latjit::detail {
namespace {

/// Many accumulators need no copies to keep warps apart.
constexpr std::size_t kEnoughOnGpu = 128;
constexpr std::size_t kMostGpuCopies = 16;

ReductionTerm& termOf(const Ref& reduction) {
  return static_cast<ReductionTerm&>(*reduction.get());
}

std::size_t perMember(const ReductionTerm& term) {
  return static_cast<std::size_t>(term.groups) * term.type.words();
}

}  // namespace

Accumulators::Accumulators(Lattice& lattice, const BoundProgram& bound)
    : lattice_(lattice), bound_(bound) {
  const std::size_t count = startOf(bound.reductions.size());
  if (count == 0) return;
  const std::size_t onGpu = std::bit_floor(std::clamp(kEnoughOnGpu / count, {1}, kMostGpuCopies));
  copies_ = lattice.device().info().gpu ? static_cast<int>(onGpu) : lattice.device().workers();
  copyBytes_ = count * kAccumulatorBytes;
  buffer_.emplace(lattice.pool(), copies_ * copyBytes_);
}

std::size_t Accumulators::bytes(const std::vector<int>& slots) const {
  std::size_t total = slots.empty() ? 0 : copies_ * copyBytes_;
  for (const int slot : slots) {
    const ReductionTerm& term = termOf(bound_.reductions[slot]);
    if (term.onDevice()) total += storedBytes(asField(term.accumulators));
  }
  return total;
}

int Accumulators::mostWorkers(const std::vector<int>& slots) const {
  int most = lattice_.device().workers();
  for (const int slot : slots) {
    const ReductionTerm& term = termOf(bound_.reductions[slot]);
    most = std::min(most, term.onDevice() ? term.copies : copies_);
  }
  return most;
}

std::size_t Accumulators::startOf(std::size_t slot) const {
  std::size_t count = 0;
  for (const Ref& reduction : std::span(bound_.reductions).first(slot)) {
    if (termOf(reduction).onDevice()) continue;
    count += perMember(termOf(reduction)) * bound_.membersFor(isBatch(reduction)).size();
  }
  return count;
}

ReductionArgument Accumulators::argument(int slot, int first) {
  const ReductionTerm& term = termOf(bound_.reductions[slot]);
  if (term.onDevice()) {
    return {residentBase(asField(term.accumulators), Use::Modify),
            static_cast<std::int64_t>(perMember(term) * kAccumulatorBytes), term.copies - 1, 0};
  }
  const char* const start = lattice_.pool().use(buffer_.value(), Use::Modify);
  const std::size_t offset = (startOf(slot) + first * perMember(term)) * kAccumulatorBytes;
  return {reinterpret_cast<std::uintptr_t>(start + offset), static_cast<std::int64_t>(copyBytes_),
          copies_ - 1, term.groups};
}

std::vector<PartialResult> Accumulators::collect() {
  std::vector<PartialResult> partials;
  if (!buffer_) return partials;
  const auto* const first = static_cast<const char*>(lattice_.pool().readOnHost(*buffer_));
  for (std::size_t slot = 0; slot < bound_.reductions.size(); ++slot) {
    mergeCopies(termOf(bound_.reductions[slot]).action, first + partials.size() * kAccumulatorBytes,
                startOf(slot + 1) - partials.size(), copies_, copyBytes_, partials);
  }
  if (lattice_.distributed()) mergeOverRanks(lattice_.communicator(), partials);
  return partials;
}

void Accumulators::addTablesOverRanks(LaunchLog* log) {
  if (lattice_.split == Extents{}) return;
  std::vector<const ReductionTerm*> terms;
  std::size_t bytes = 0;
  for (const Ref& reduction : bound_.reductions) {
    const ReductionTerm& term = termOf(reduction);
    if (!term.onDevice() || !term.overRanks || !asField(term.accumulators).buffer) continue;
    terms.push_back(&term);
    bytes += storedBytes(asField(term.accumulators));
  }
  if (terms.empty()) return;
  RankSums& sums = Transports::of(lattice_).sums();
  Pool& pool = lattice_.pool();
  pool.begin(bytes);
  std::vector<AccumulatorTable> tables;
  tables.reserve(terms.size());
  for (const ReductionTerm* term : terms) {
    tables.push_back({pool.use(*asField(term->accumulators).buffer, Use::Modify), perMember(*term),
                      term->copies});
  }
  const auto add = [&device = lattice_.device(), &sums, tables] {
    device.issueHeldWork();
    sums.add(tables);
  };
  add();
  if (log == nullptr) return;
  log->work.emplace_back(add);
  log->complete &= sums.queues();
}

void Accumulators::deliver(LaunchLog* log) {
  addTablesOverRanks(log);
  const std::vector<PartialResult> partials = collect();
  auto next = partials.begin();
  for (const Ref& reduction : bound_.reductions) {
    ReductionTerm& term = termOf(reduction);
    if (term.onDevice()) continue;
    const std::size_t count = perMember(term);
    term.result.resize(count * (term.batched ? bound_.batchSize : 1));
    for (const int member : bound_.membersFor(term.batched)) {
      auto result = term.result.begin() + static_cast<std::ptrdiff_t>(member * count);
      for (int group = 0; group < term.groups; ++group, next += term.type.words()) {
        for (int word = 0; word < term.type.words(); ++word)
          *result++ = next[placeInTiles(term.type, word)].value(term.action);
      }
    }
  }
}

}  // namespace latjit::detail
