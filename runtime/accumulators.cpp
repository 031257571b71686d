#include "runtime/accumulators.h"

#include <algorithm>
#include <bit>

#include "codegen/accumulator.h"
#include "runtime/lattice.h"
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

void Accumulators::deliver() {
  const std::int64_t* next = nullptr;
  if (buffer_) next = static_cast<const std::int64_t*>(lattice_.pool().readOnHost(*buffer_));
  for (const Ref& reduction : bound_.reductions) {
    ReductionTerm& term = termOf(reduction);
    const std::size_t count = perMember(term);
    term.result.resize(count * (term.batched ? bound_.batchSize : 1));
    for (const int member : bound_.membersFor(term.batched)) {
      for (std::size_t i = 0; i < count; ++i, next += kAccumulatorWords) {
        term.result[member * count + i] =
            readAccumulator(term.action, next, copies_, copyBytes_ / 8);
      }
    }
  }
}

}  // namespace latjit::detail
