#include <cstring>

#include "runtime/transports/rank_sums.h"

namespace latjit::detail {
namespace {

class HostSums : public RankSums {
 public:
  HostSums(Device& device, Communicator& ranks)
      : device_(device), ranks_(ranks), pinned_(pinnedBlock(device)) {}

  bool queues() const override { return !device_.info().gpu; }

  void add(const std::vector<AccumulatorTable>& tables) override {
    if (!device_.info().gpu) return addOnHost(tables);
    std::size_t bytes = 0;
    for (const AccumulatorTable& table : tables) bytes += bytesOf(table);
    char* next = pinned_.withRoomFor(bytes);
    std::vector<AccumulatorTable> copies = tables;
    for (AccumulatorTable& copy : copies) {
      device_.copy(next, copy.start, bytesOf(copy));
      copy.start = std::exchange(next, next + bytesOf(copy));
    }
    addOnHost(copies);
    for (std::size_t i = 0; i < tables.size(); ++i)
      device_.copy(tables[i].start, copies[i].start, bytesOf(tables[i]));
  }

 private:
  static std::size_t bytesOf(const AccumulatorTable& table) {
    return table.copies * table.copyBytes();
  }

  void addOnHost(const std::vector<AccumulatorTable>& tables) {
    device_.synchronize();
    std::vector<PartialResult> partials;
    for (const AccumulatorTable& table : tables)
      mergeCopies(Action::Sum, table.start, table.count, table.copies, table.copyBytes(), partials);
    mergeOverRanks(ranks_, partials);
    auto next = partials.begin();
    for (const AccumulatorTable& table : tables) {
      std::memset(table.start, 0, bytesOf(table));
      for (std::size_t i = 0; i < table.count; ++i)
        next++->store(reinterpret_cast<std::int64_t*>(table.start) + i * kAccumulatorWords);
    }
  }

  Device& device_;
  Communicator& ranks_;
  GrowingBlock pinned_;
};

}  // namespace

void mergeCopies(Action action, const void* first, std::size_t count, int copies,
                 std::size_t stride, std::vector<PartialResult>& partials) {
  const auto* next = static_cast<const std::int64_t*>(first);
  for (std::size_t i = 0; i < count; ++i, next += kAccumulatorWords) {
    PartialResult& partial = partials.emplace_back(action, next);
    for (int copy = 1; copy < copies; ++copy)
      partial.merge(PartialResult(action, next + copy * stride / sizeof *next));
  }
}

void mergeOverRanks(Communicator& ranks, std::vector<PartialResult>& partials) {
  ranks.mergeOnAll(
      partials.data(), partials.size(), sizeof(PartialResult), [](void* into, const void* from) {
        static_cast<PartialResult*>(into)->merge(*static_cast<const PartialResult*>(from));
      });
}

std::unique_ptr<RankSums> makeHostSums(Device& device, Communicator& ranks) {
  return std::make_unique<HostSums>(device, ranks);
}

}  // namespace latjit::detail
