#include "runtime/launch/accumulators.h"

#include <algorithm>
#include <bit>

#include "codegen/plan/tiles.h"
#include "runtime/graph/terms.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/field_memory.h"
#include "runtime/ranks/communicator.h"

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

/// Appends what each of `count` accumulators holds over its copies, which are `stride` bytes apart.
void mergeCopies(Action action, const void* first, std::size_t count, int copies,
                 std::size_t stride, std::vector<PartialResult>& partials) {
  const auto* next = static_cast<const std::int64_t*>(first);
  for (std::size_t i = 0; i < count; ++i, next += kAccumulatorWords) {
    PartialResult& partial = partials.emplace_back(action, next);
    for (int copy = 1; copy < copies; ++copy)
      partial.merge(PartialResult(action, next + copy * stride / sizeof *next));
  }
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
  mergeOverRanks(partials);
  return partials;
}

void Accumulators::mergeOverRanks(std::vector<PartialResult>& partials) const {
  if (!lattice_.distributed() || partials.empty()) return;
  lattice_.communicator().mergeOnAll(
      partials.data(), partials.size(), sizeof(PartialResult), [](void* into, const void* from) {
        static_cast<PartialResult*>(into)->merge(*static_cast<const PartialResult*>(from));
      });
}

void Accumulators::mergeTablesOverRanks() {
  Pool& pool = lattice_.pool();
  std::vector<std::pair<const ReductionTerm*, std::shared_ptr<const void>>> sums;
  std::size_t allBytes = 0;
  for (const Ref& reduction : bound_.reductions) {
    const ReductionTerm& term = termOf(reduction);
    if (!term.onDevice() || !term.overRanks || !asField(term.accumulators).buffer) continue;
    const std::size_t bytes = term.copies * perMember(term) * kAccumulatorBytes;
    sums.emplace_back(&term, pool.startCopyToHost(*asField(term.accumulators).buffer, bytes));
    allBytes += bytes;
  }
  if (sums.empty()) return;
  lattice_.device().synchronize();
  std::vector<PartialResult> partials;
  for (const auto& [term, copy] : sums) {
    mergeCopies(Action::Sum, copy.get(), perMember(*term), term->copies,
                perMember(*term) * kAccumulatorBytes, partials);
  }
  mergeOverRanks(partials);

  char* merged = lattice_.staging(allBytes);
  std::fill_n(merged, allBytes, 0);
  auto next = partials.begin();
  for (const auto& [term, copy] : sums) {
    const std::size_t bytes = term->copies * perMember(*term) * kAccumulatorBytes;
    for (std::size_t i = 0; i < perMember(*term); ++i)
      next++->store(reinterpret_cast<std::int64_t*>(merged) + i * kAccumulatorWords);
    Buffer& buffer = *asField(term->accumulators).buffer;
    pool.begin(buffer.bytes());
    lattice_.device().copy(pool.use(buffer, Use::Modify), merged, bytes);
    merged += bytes;
  }
}

void Accumulators::deliver() {
  if (lattice_.distributed()) mergeTablesOverRanks();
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
