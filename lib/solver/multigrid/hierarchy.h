// The levels of multigrid for one operator, and the set-up that finds their bases.
#pragma once

#include <latjit/solver/params.h>

#include "level.h"
#include "transfer.h"

namespace latjit::detail {

/// What outlives an operator.
struct Bases {
  /// One of those that the finest basis is made of, on all sites.
  AnyExpr fineVector(std::size_t i) const {
    return transfers.empty() ? AnyExpr(vectors.at(i)) : transfers[0].prolonged(vectors.at(i));
  }

  std::vector<MultigridLevel> plan;
  std::vector<Transfer> transfers{};
  /// The finest level's vectors before they were cut: as coarse vectors, once there are transfers.
  std::vector<AnyField> vectors{};
};

/// The solvers below are cycles for the Schur complement of the finest level. They take batches,
/// and their statements can be recorded.
class Hierarchy {
 public:
  /// `smoother` may be empty.
  Hierarchy(GridLevel finest, AnySolver smoother, Bases& bases)
      : finest_(std::move(finest)), smoother_(std::move(smoother)), bases_(bases) {}

  /// With the bases as they are or, if there are only vectors, with those.
  AnySolver rebuild();
  /// From the noise of this seed, which is relaxed and then improved so many times by a cycle.
  AnySolver setUp(std::uint64_t seed, int rounds);
  /// The same from the vectors that the bases were made of.
  AnySolver refresh(int rounds);

 private:
  using Vectors = std::vector<AnyField>;

  Vectors presentVectors() const;
  AnySolver improve(Vectors vectors, int rounds);
  /// `vectors` are on the odd sites. If there are none, the level keeps its basis.
  AnySolver cycleOn(const GridLevel& level, std::size_t depth, const Vectors& vectors);
  /// Returns the vectors as those of the next level.
  Vectors makeBasis(const GridLevel& level, std::size_t depth, const Vectors& vectors);
  /// Adds noise up to the planned number, and damps the high modes of all.
  Vectors relaxed(const GridLevel& level, std::size_t depth, Vectors vectors) const;

  GridLevel finest_;
  AnySolver smoother_;
  Bases& bases_;
  std::uint64_t seed_ = 0;
  bool lastRound_ = true;
};

}  // namespace latjit::detail
