// Sums over ranks that a GPU makes without the host.
#include <numeric>

#include "runtime/transports/rank_sums.h"
#include "runtime/transports/sum_kernels.h"

namespace latjit::detail {
namespace {

template <class Run>
void inRounds(const std::vector<AccumulatorTable>& tables, const SumRound& empty, const Run& run) {
  SumRound round = empty;
  for (const AccumulatorTable& table : tables) {
    for (std::size_t done = 0; done < table.count; done += kPieceAccumulators) {
      const int count =
          static_cast<int>(std::min<std::size_t>(table.count - done, kPieceAccumulators));
      round.pieces[round.pieceCount++] = {table.start + done * kAccumulatorBytes,
                                          static_cast<std::int64_t>(table.copyBytes()),
                                          table.copies, count, round.accumulators};
      round.accumulators += count;
      if (round.pieceCount == kRoundPieces) run(std::exchange(round, empty));
    }
  }
  if (round.pieceCount != 0) run(round);
}

class MailedSums : public RankSums {
 public:
  MailedSums(Device& device, Communicator& ranks, const PeerBlock& block)
      : kernel_(device.load(mailingKernel(), "the sum over ranks")),
        empty_{block.own(), ranks.rank, ranks.size} {
    for (int peer = 0; peer < ranks.size; ++peer) empty_.peers[peer] = block.of(peer);
  }

  void add(const std::vector<AccumulatorTable>& tables) override {
    inRounds(tables, empty_, [&](const SumRound& round) {
      kernel_->launch(&round,
                      {round.pieceCount * kPieceAccumulators / kWarpSites, kPieceAccumulators});
    });
  }

 private:
  std::unique_ptr<Code> kernel_;
  SumRound empty_;
};

class CarriedSums : public RankSums {
 public:
  CarriedSums(Device& device, Pool& pool, Carrier& carrier)
      : carrier_(carrier),
        kernel_(device.load(foldingKernel(), "the sum over ranks")),
        block_(pool.setAside(kBytes, [&] { return device.allocate(kBytes); })) {}

  void add(const std::vector<AccumulatorTable>& tables) override {
    inRounds(tables, {block_}, [&](SumRound round) {
      const LaunchShape shape{round.pieceCount * kPieceAccumulators * kWarps, kWarps * kWarpSites};
      const auto cells = static_cast<std::size_t>(round.accumulators);
      kernel_->launch(&round, shape);
      carrier_.reduce({reinterpret_cast<std::uint64_t*>(block_), cells},
                      {reinterpret_cast<std::int64_t*>(block_) + kRoundAccumulators,
                       cells * kAccumulatorWords});
      round.unfolds = 1;
      kernel_->launch(&round, shape);
    });
  }

 private:
  static constexpr std::size_t kBytes = kRoundAccumulators * (8 + kAccumulatorBytes);
  static constexpr int kWarps = (kAccumulatorWords + kWarpSites - 1) / kWarpSites;

  Carrier& carrier_;
  std::unique_ptr<Code> kernel_;
  char* block_;
};

}  // namespace

std::unique_ptr<RankSums> makeMailedSums(Device& device, Pool& pool, Communicator& ranks) {
  if (ranks.size > kMostPeers) return nullptr;
  std::vector<int> all(ranks.size);
  std::iota(all.begin(), all.end(), 0);
  const PeerBlock block(device, pool, ranks,
                        kRoundAccumulators * 8 * (1 + 2 * ranks.size * kLetterWords), all);
  return block.obstacle().empty() ? std::make_unique<MailedSums>(device, ranks, block) : nullptr;
}

std::unique_ptr<RankSums> makeCarriedSums(Device& device, Pool& pool, Carrier& carrier) {
  return std::make_unique<CarriedSums>(device, pool, carrier);
}

}  // namespace latjit::detail
