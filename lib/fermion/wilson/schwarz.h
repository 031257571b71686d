// The Schwarz alternating procedure (M. Luescher, Comput. Phys. Commun. 156 (2004) 209).
#pragma once

#include <latjit/dsl/recording.h>

#include "stencil.h"

namespace latjit::detail {

/// Roughly M^-1, or on the odd sites N^-1, which is the odd part of M^-1.
class Schwarz {
 public:
  /// The stencil is in the form `EvenOdd`. `sites` are those of the vectors: all, or odd.
  Schwarz(WilsonStencil<float> stencil, const SchwarzParams& params, const Subset& sites);

  template <class Field>
  void operator()(Batch<Field>& out, const Batch<Field>& in, Dagger dagger) {
    source_ = in;
    run(dagger);
    out = solution_;
  }

 private:
  using Vector = Batch<LatticeFermionF>;

  struct Turn {
    const Subset& sites;
    const Subset& evens;
    const Subset& odds;
  };

  Vector vector(const Subset& sites) const;
  void run(Dagger dagger);
  /// Improves the solution on the blocks of one colour, or on all.
  void sweep(const Turn& turn, bool first, bool last, Dagger dagger);
  /// The same as a correction, from the residual on the odd sites.
  void solveBlocks(const Subset& evens, const Subset& odds, Dagger dagger);

  WilsonStencil<float> stencil_;
  SchwarzParams params_;
  bool whole_;
  Blocks blocks_;
  Vector source_, solution_, inflow_;
  Vector residual_, correction_, image_, hopped_;
  std::array<std::optional<Recording>, 2> recordings_;
};

}  // namespace latjit::detail
