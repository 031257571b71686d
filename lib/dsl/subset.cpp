#include <fmt/format.h>
#include <latjit/dsl/layout.h>
#include <latjit/dsl/names.h>
#include <latjit/dsl/reductions.h>
#include <latjit/dsl/sites.h>
#include <latjit/dsl/subset.h>
#include <latjit/error.h>

namespace latjit {
namespace {

using detail::Partition;

constexpr int kMaxSubsets = 1 << 24;

void checkSubsetNumbers(int lowest, int highest, int count) {
  if (lowest >= 0 && highest < count) return;
  throw Error(
      fmt::format("a set of {0} subsets was given a site in subset {1}: number them from 0 to {2}",
                  count, lowest < 0 ? lowest : highest, count - 1));
}

}  // namespace

const Subset all;
const Set rb(Partition::Parity, 2);
const Subset even = rb[0];
const Subset odd = rb[1];
const Set rb3(Partition::SpatialParity, 2);
const Set mcb(Partition::ThirtyTwoColours, 32);

Set::Set(Partition partition, int count) { adopt(partition, count, {}); }

void Set::adopt(Partition partition, int count, const detail::Ref& colours) {
  detail::checkIndex("the number of subsets", count, kMaxSubsets + 1);
  subsets_.clear();
  for (int index = 0; index < count; ++index) {
    detail::Selection selection{partition, index, count, colours};
    if (partition == Partition::Custom) selection.guard = (LatticeInteger(colours) == index).node();
    subsets_.emplace_back(std::move(selection));
  }
}

void Set::make(const SetFunc& function) {
  const Geometry& geometry = defaultGeometry();
  const int count = function.numSubsets();
  std::vector<int> numbers;
  std::vector<int> site = geometry.localOrigin();
  do {
    numbers.push_back(function(site));
    checkSubsetNumbers(numbers.back(), numbers.back(), count);
  } while (geometry.nextLocalSite(site));
  LatticeInteger colours(geometry);
  importField(colours, numbers);
  adopt(Partition::Custom, count, colours.node());
}

void Set::make(const Expr<detail::RealSite<int>>& subsetOfSite, int count) {
  const LatticeInteger colours = subsetOfSite;
  checkSubsetNumbers(toInt(globalMin(colours)), toInt(globalMax(colours)), count);
  adopt(Partition::Custom, count, colours.node());
}

const Subset& Set::operator[](int index) const {
  if (subsets_.empty()) throw Error("a Set was used before Set::make gave it subsets");
  detail::checkIndex("subset", index, numSubsets());
  return subsets_[index];
}

Set slicesAlong(int direction, const Geometry& geometry) {
  const auto coordinate = latticeCoordinate(geometry, direction);
  Set slices;
  slices.make(coordinate, geometry.extents()[direction]);
  return slices;
}

}  // namespace latjit
