// The coarse operator P^dagger M P of a stencil that joins nearest neighbours.
#pragma once

#include <latjit/solver/stencil.h>

#include "transfer.h"

namespace latjit::detail {

/// Right-hand sides that the set-up takes together.
inline constexpr int kSetupBatch = 12;

struct CoarseMatrices {
  AnyField diagonal;
  std::vector<AnyField> hops;  // by shift code; each multiplies the shifted vector
};

/// `m` acts on the transfer's fine space. Vectors on the way are stored with `codec`.
CoarseMatrices galerkin(const Stencil& m, const Transfer& transfer, Codec codec);

LinearFormula hopOf(const std::vector<AnyField>& hops);

/// Site by site, without pivoting, which suits a matrix with a positive Hermitian part.
AnyField inverted(AnyField matrix);

}  // namespace latjit::detail
