// The GPU's kernels for sums over ranks. The driver compiles their PTX itself, so they need neither
// a compiler nor the cache.
#pragma once

#include <array>
#include <string>

#include "runtime/transports/peer_block.h"

namespace latjit::detail {

inline constexpr int kPieceAccumulators = 128;
inline constexpr int kRoundPieces = 32;
inline constexpr std::size_t kRoundAccumulators = std::size_t{kPieceAccumulators} * kRoundPieces;
/// The highest bin, and the four that count.
inline constexpr int kLetterWords = 5;

/// The arguments of one launch. Each of its accumulators has a *cell* in the memory at `own`.
struct SumRound {
  struct Piece {
    char* start;
    std::int64_t copyBytes;
    int copies;
    int count;
    int first;  // its first cell
  };

  char* own = nullptr;
  int rank = 0;
  int ranks = 0;
  int unfolds = 0;
  int pieceCount = 0;
  int accumulators = 0;
  std::array<char*, kMostPeers> peers{};
  std::array<Piece, kRoundPieces> pieces{};
};

/// A thread for each accumulator writes its PartialResult as a letter to every rank, and merges
/// those that come. The memory holds a word for each cell's turn, and then [turn][sender][letter].
std::string mailingKernel();

/// A block for each accumulator folds its copies into its cell, or unfolds that into the first copy
/// and clears the others. The memory holds each cell's highest bin, and then its accumulator.
std::string foldingKernel();

}  // namespace latjit::detail
