#include <fmt/format.h>
#include <latjit/dsl/blocks.h>
#include <latjit/dsl/layout.h>
#include <latjit/error.h>

namespace latjit {

Blocks::Blocks(const Geometry& geometry, const std::vector<int>& extents)
    : numbers_(geometry), edges_(geometry) {
  const std::vector<int>& local = geometry.localExtents();
  const auto fits = [](int block, int whole) {
    return block > 0 && block % 2 == 0 && whole % block == 0;
  };
  if (!std::ranges::equal(extents, local, fits)) {
    throw Error(
        fmt::format("blocks of {} were asked for where each rank has {} sites: give even extents "
                    "that divide those, or another -geom",
                    fmt::join(extents, "x"), fmt::join(local, "x")));
  }
  Expr<Integer::Site> number(apply(detail::Op::Zero, {detail::Word::I32}, 0));
  auto edges = number;
  auto colour = number;
  auto parity = number;
  for (int mu = 0; mu < geometry.dimensions(); ++mu) {
    const auto x = latticeCoordinate(geometry, mu);
    const auto inside = x % extents[mu];
    number = number + x % local[mu] / extents[mu] * count_;
    const int cut = extents[mu] != geometry.extents()[mu] ? 1 : 0;
    count_ *= local[mu] / extents[mu];
    edges = edges +
            where(inside == extents[mu] - 1, Integer(cut << detail::shiftCode(mu, FORWARD)), zero) +
            where(inside == 0, Integer(cut << detail::shiftCode(mu, BACKWARD)), zero);
    colour = colour + x / extents[mu];
    if (mu < geometry.parent().dimensions()) parity = parity + x;
  }
  numbers_ = number;
  edges_ = edges;
  const LatticeInteger colours = colour & 1;
  for (int index = 0; index < 2; ++index) {
    colours_.emplace_back(detail::Selection{detail::Partition::Custom, index, 2, colours.node(),
                                            (colours == index).node()});
  }
  const LatticeInteger kinds = colours * 2 + (parity & 1);
  for (int kind = 0; kind < 4; ++kind) {
    subsets_.emplace_back(detail::Selection{detail::Partition::Custom, kind, 4, kinds.node(),
                                            (kinds == kind).node(), kind % 2});
  }
}

const Subset& Blocks::sites(int colour) const {
  detail::checkIndex("the colour of a block", colour, 2);
  return colours_[colour];
}

const Subset& Blocks::sites(int colour, int parity) const {
  detail::checkIndex("the colour of a block", colour, 2);
  detail::checkIndex("parity", parity, 2);
  return subsets_[2 * colour + parity];
}

Expr<Integer::Site> Blocks::entry(int members) const {
  if (members == 1) return numbers_;
  return numbers_ + memberNumber(members) * count_;
}

int Blocks::membersOf(int entries) const {
  if (entries % count_ == 0) return entries / count_;
  throw Error(
      fmt::format("a table of {} entries was read by {} blocks: give it one entry for each block "
                  "and batch member",
                  entries, count_));
}

}  // namespace latjit
