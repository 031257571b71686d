#include "runtime/graph/selections.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <numeric>

#include "runtime/lattice/lattice.h"

namespace latjit::detail {
namespace {

constexpr SiteType kInteger{Word::I32};

int parity(const std::vector<int>& site) { return std::reduce(site.begin(), site.end()) & 1; }
int spatialParity(const std::vector<int>& site) { return parity(site) ^ (site.back() & 1); }

int oneOfThirtyTwo(const std::vector<int>& site) {
  if (site.size() != 4) {
    throw Error(fmt::format("the set mcb was used in {} dimensions: it needs 4", site.size()));
  }
  int colour = 0;
  for (int mu = 0; mu < 4; ++mu) colour ^= (site[mu] & 1) << mu | (site[mu] & 2) << 3;
  return colour;
}

template <int (*kColourOf)(const std::vector<int>&)>
Ref makeColours(const Geometry& geometry) {
  const int directions = geometry.parent().dimensions();
  std::vector<int> colours;
  std::vector<int> site = geometry.localOrigin();
  do {
    colours.push_back(kColourOf({site.begin(), site.begin() + directions}));
  } while (geometry.nextLocalSite(site));
  Ref field = newField(kInteger, geometry);
  importSites(field, colours.data(), Word::I32, colours.size());
  return field;
}

}  // namespace

Selection selectionOf(Parities parities) {
  if (parities == kBothParities) return {};
  return {Partition::Parity, parities - 1, 2};
}

Sites sitesOf(const Selection& selection, const Lattice& lattice) {
  if (selection.partition == Partition::Whole) return Sites::All;
  if (selection.parity >= 0 && lattice.map.order().evenOdd)
    return selection.parity == 0 ? Sites::Even : Sites::Odd;
  if (selection.partition != Partition::Parity || !lattice.map.order().evenOdd)
    return Sites::Masked;
  return selection.index == 0 ? Sites::Even : Sites::Odd;
}

Ref coloursOf(const Selection& selection, const Geometry& geometry) {
  switch (selection.partition) {
    case Partition::Parity: return constantField(geometry, makeColours<parity>);
    case Partition::SpatialParity: return constantField(geometry, makeColours<spatialParity>);
    case Partition::ThirtyTwoColours: return constantField(geometry, makeColours<oneOfThirtyTwo>);
    default: return selection.colours;
  }
}

Ref guardOf(const Selection& selection, const Geometry& geometry) {
  if (selection.partition == Partition::Custom) return selection.guard;
  Ref& guard = geometry.lattice()->guards[{selection.partition, selection.index}];
  if (guard.get() == nullptr) {
    guard = apply(Op::Equal, {Word::Bool}, 0, coloursOf(selection, geometry),
                  hostValue(kInteger, &selection.index));
  }
  return guard;
}

}  // namespace latjit::detail
