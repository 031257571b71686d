// Adaptive aggregation multigrid, for any operator that is a form of a `Stencil` with two
// chiralities and hops to nearest neighbours. `SolverMethod::Multigrid` is GCR with this as its
// preconditioner.
#pragma once

#include <latjit/solver/params.h>

namespace latjit {

namespace detail {
struct Bases;

/// The levels for fields of this type, if each rank of the grid holds `local` extents. Throws if
/// those cannot be blocked.
std::vector<MultigridLevel> plannedLevels(const MultigridParams& params, SiteType type,
                                          std::vector<int> local, const std::vector<int>& grid);
}  // namespace detail

/// The bases of all levels, which are what takes time to find. They serve other masses, the adjoint
/// and nearby gauge fields too. Copies are independent.
class MultigridSetup {
 public:
  MultigridSetup() = default;
  /// From the low modes of the finest level. The first operator that gets it makes the bases.
  MultigridSetup(const std::vector<MultigridLevel>& levels, const std::vector<AnyField>& vectors);

  bool empty() const { return !bases_; }
  /// The settings that were used.
  std::vector<MultigridLevel> levels() const;
  /// The fields that it serves, in single precision, and those low modes. They throw if it is
  /// empty.
  Space space() const;
  AnyField vector(int i) const;
  /// The next operator that gets this set-up improves its vectors first.
  void refresh() { stale_ = true; }

 private:
  friend class MultigridCycle;

  std::shared_ptr<const detail::Bases> bases_;
  bool stale_ = false;
};

/// One cycle, which reads no sum on the host. On a GPU it is one graph.
Inverse multigrid(const MultigridParams& params = {});

}  // namespace latjit
