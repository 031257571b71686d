// Which fields a statement reads, and where.
#pragma once

#include <vector>

#include "codegen/plan/program.h"

namespace latjit::detail {

/// One read of a field by a statement.
struct Access {
  int field;
  Offset offset;
  bool shifted;           // even if the shifts cancel, or by a band
  Parities related = 0;   // if the field is on a related geometry: what is read of it
  bool lookedUp = false;  // as a table, by an index

  auto operator<=>(const Access&) const = default;

  /// What a statement on `sites` reads by it.
  Parities parities(Sites sites) const {
    const Parities here = paritiesOf(sites);
    if (related != 0) return related;
    return isOdd(offset) && here != kBothParities ? here ^ kBothParities : here;
  }
};

/// Sorted, and without repeats.
std::vector<Access> accessesOf(const std::vector<Node>& nodes, const Statement& statement);

/// Whether a statement on `sites` that reads at `offset` may meet what another site writes.
constexpr bool meetsOtherSite(Sites sites, const Offset& offset) {
  const bool oneParity = sites == Sites::Even || sites == Sites::Odd;
  return offset != Offset{} && !(oneParity && isOdd(offset));
}

/// Stands for either neighbour along the layers.
constexpr Offset inOtherLayer(Offset at) {
  at[kLayerDirection] = 2 * at[kLayerDirection] + 1;
  return at;
}

}  // namespace latjit::detail
