// The sites of a subset, for loops on the host. All tables of a set are made at the first request,
// and live as long as the set and its geometry.
#include <latjit/detail/site_order.h>
#include <latjit/dsl/subset.h>

#include "runtime/graph/selections.h"
#include "runtime/graph/terms.h"
#include "runtime/lattice/lattice.h"
#include "runtime/process/turn.h"

namespace latjit {
namespace {

using detail::Partition;
using SiteTables = multi1d<multi1d<int>>;

SiteTables makeTables(const detail::Selection& set, const Geometry& geometry) {
  std::vector<int> colours(geometry.localVolume());
  if (set.partition != Partition::Whole) {
    exportSites(coloursOf(set, geometry), colours.data(), detail::Word::I32, colours.size());
  }
  const std::vector<int> numbers = detail::siteNumbers(geometry);
  std::vector<int> colourByNumber(colours.size());
  for (std::size_t i = 0; i < colours.size(); ++i) colourByNumber[numbers[i]] = colours[i];

  std::vector<std::vector<int>> members(set.count);
  for (int number = 0; const int colour : colourByNumber) members[colour].push_back(number++);
  SiteTables tables(set.count);
  for (int colour = 0; colour < set.count; ++colour) tables[colour] = members[colour];
  return tables;
}

}  // namespace

const multi1d<int>& Subset::siteTable() const {
  const detail::Turn turn(detail::Waiting{});
  const bool custom = selection_.partition == Partition::Custom;
  std::shared_ptr<void>& tables =
      custom ? asField(selection_.colours).siteTables
             : defaultGeometry().lattice()->siteTables[selection_.partition];
  if (!tables) {
    tables = std::make_shared<SiteTables>(
        makeTables(selection_, custom ? geometryOf(selection_.colours) : defaultGeometry()));
  }
  return (*static_cast<const SiteTables*>(tables.get()))[selection_.index];
}

}  // namespace latjit
