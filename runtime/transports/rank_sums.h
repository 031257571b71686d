// Adds accumulators (codegen/rules/accumulator.h) over the ranks, in place. They hold integers, so
// every way of doing so gives the same bits.
#pragma once

#include <memory>
#include <vector>

#include "codegen/rules/accumulator.h"
#include "runtime/memory/pool.h"
#include "runtime/transports/carrier.h"

namespace latjit::detail {

/// In the device's memory: [copy][accumulator].
struct AccumulatorTable {
  char* start;
  std::size_t count;
  int copies;

  std::size_t copyBytes() const { return count * kAccumulatorBytes; }
};

class RankSums {
 public:
  virtual ~RankSums() = default;
  virtual void add(const std::vector<AccumulatorTable>& tables) = 0;
  /// Whether a bundle can hold `add`.
  virtual bool queues() const { return true; }
};

/// The host waits for the device, and calls MPI.
std::unique_ptr<RankSums> makeHostSums(Device& device, Communicator& ranks);
/// GPUs that all reach each other write their parts to all. Null, on all ranks, if they do not.
std::unique_ptr<RankSums> makeMailedSums(Device& device, Pool& pool, Communicator& ranks);
/// For a carrier that queues.
std::unique_ptr<RankSums> makeCarriedSums(Device& device, Pool& pool, Carrier& carrier);

/// Appends what each of `count` accumulators holds over its copies, which are `stride` bytes apart.
void mergeCopies(Action action, const void* first, std::size_t count, int copies,
                 std::size_t stride, std::vector<PartialResult>& partials);
void mergeOverRanks(Communicator& ranks, std::vector<PartialResult>& partials);

}  // namespace latjit::detail
