#include "runtime/accumulators.h"

#include <algorithm>
#include <bit>

#include "runtime/lattice.h"
#include "runtime/ranks/communicator.h"
#include "runtime/terms.h"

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
  buffer_.emplace(lattice.pool(), bytes());
}

std::size_t Accumulators::startOf(std::size_t slot) const {
  std::size_t count = 0;
  for (const Ref& reduction : std::span(bound_.reductions).first(slot)) {
    count += perMember(termOf(reduction)) * bound_.membersFor(isBatch(reduction)).size();
  }
  return count;
}

ReductionArgument Accumulators::argument(int slot, int first) {
  const ReductionTerm& term = termOf(bound_.reductions[slot]);
  const char* const start = lattice_.pool().use(buffer_.value(), Use::Modify);
  const std::size_t offset = (startOf(slot) + first * perMember(term)) * kAccumulatorBytes;
  return {reinterpret_cast<std::uintptr_t>(start + offset), term.groups};
}

std::vector<PartialResult> Accumulators::collect() {
  std::vector<PartialResult> partials;
  if (!buffer_) return partials;
  const auto* next = static_cast<const std::int64_t*>(lattice_.pool().readOnHost(*buffer_));
  for (std::size_t slot = 0; slot < bound_.reductions.size(); ++slot) {
    const Action action = termOf(bound_.reductions[slot]).action;
    for (const std::size_t end = startOf(slot + 1); partials.size() < end;
         next += kAccumulatorWords) {
      PartialResult& partial = partials.emplace_back(action, next);
      for (int copy = 1; copy < copies_; ++copy) {
        partial.merge(PartialResult(action, next + copy * copyBytes_ / sizeof *next));
      }
    }
  }
  const auto merge = [](void* into, const void* from) {
    static_cast<PartialResult*>(into)->merge(*static_cast<const PartialResult*>(from));
  };
  if (lattice_.distributed()) {
    lattice_.communicator().mergeOnAll(partials.data(), partials.size(), sizeof(PartialResult),
                                       merge);
  }
  return partials;
}

void Accumulators::deliver() {
  const std::vector<PartialResult> partials = collect();
  auto next = partials.begin();
  for (const Ref& reduction : bound_.reductions) {
    ReductionTerm& term = termOf(reduction);
    const std::size_t count = perMember(term);
    term.result.resize(count * (term.batched ? bound_.batchSize : 1));
    for (const int member : bound_.membersFor(term.batched)) {
      for (std::size_t i = 0; i < count; ++i)
        term.result[member * count + i] = next++->value(term.action);
    }
  }
}

}  // namespace latjit::detail
